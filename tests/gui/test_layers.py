import ast
from pathlib import Path

from engine.kinds import KINDS


def test_the_window_knows_no_kind_by_name():
    named = [
        f"{path.name}:{node.lineno}"
        for path in (Path(__file__).parents[2] / "gui").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and node.value in KINDS
    ]
    assert named == []
