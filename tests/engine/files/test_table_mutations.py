"""Whatever the damage to a file, reading it gives a table or a message, and soon."""

import io
import random
import time
import tracemalloc
import zipfile

import openpyxl
import pytest

from engine.files.reading.tables import read_table
from engine.kinds.defaults import default_settings
from engine.messages import InputError

TEXTS = [
    b'x,y,kind\n1.5,20,a\n2.5,NA,"b, c"\n3.25,45,a\nTotal,65,\n',
    b"sep=;\nTitle\n\nx;y\n(cm);(kg)\n1,5;1.234,5\n<0,5;2\n",
    b"# x y\n1 2.5\n3 4.5\n",
    "text\tkind\nolé\tu\nhi there\tv\n".encode("utf-16"),
]
INSERTS = [
    *(bytes([byte]) for byte in b'",;\t |\n\r#.-09\0\xff<>/'),
    *(b"\n\n", b'""', b"1e999", b"sep=", b"\xef\xbb\xbf", b"99999999", b"ZZZ", b"," * 300),
]
MOST_SECONDS, MOST_BYTES = 5, 100e6


def mutated(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 0, 1, 1, 5, 40])
        data[start:end] = chance.choice([b"", data[start:end] * 3, *chance.sample(INSERTS, 4)])
    return bytes(data)


def mutated_workbook(data, chance):
    """Mostly inside the archive, since its checksums stop other damage at the door."""
    if chance.random() < 0.2:
        return mutated(data, chance)
    target = chance.choice(["sheet1.xml"] * 4 + ["workbook.xml", "sharedStrings.xml", "styles.xml"])
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(result, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            new.writestr(name, mutated(part, chance) if name.endswith(target) else part)
    return result.getvalue()


def reads(path, data):
    path.write_bytes(data)
    start = time.perf_counter()
    try:
        table = read_table(path).table
        assert {len(column.cells) for column in table.columns} == {len(table)} != {0}
        default_settings(table)
    except InputError:
        return False
    finally:
        assert time.perf_counter() - start < MOST_SECONDS
    return True


@pytest.fixture(autouse=True)
def _memory_cap():
    tracemalloc.start()
    yield
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < MOST_BYTES


@pytest.mark.parametrize("seed", range(len(TEXTS)))
def test_mutated_text(tmp_path, seed):
    chance = random.Random(seed)
    assert sum(reads(tmp_path / "a.csv", mutated(TEXTS[seed], chance)) for _ in range(50)) > 0


def test_mutated_workbooks(tmp_path):
    book, saved, chance = openpyxl.Workbook(), io.BytesIO(), random.Random(0)
    for row in [["x", "kind"], [1.5, "a"], [2, "b"], [True, None]]:
        book.active.append(row)
    book.save(saved)
    files = (mutated_workbook(saved.getvalue(), chance) for _ in range(80))
    assert 0 < sum(reads(tmp_path / "a.xlsx", data) for data in files) < 80
