"""The benchmarks are too slow to run here, but a rename must not break them unnoticed."""

import importlib
import pkgutil

import pytest

import benchmarks


@pytest.mark.parametrize(
    "name", [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
)
def test_each_benchmark_imports(name):
    assert importlib.import_module(f"benchmarks.{name}").__doc__
