"""The package as a wheel lays it out, on the fake GPU. Each test takes bench and the fake core."""

import atexit
import importlib
import shutil
import sys
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path

from bench_case import BENCH, SKIPPED
from synthetic import ROOT

SITE = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, SITE)
shutil.copytree(ROOT / "python/membench", SITE / "membench")
(SITE / "membench/bench").symlink_to(BENCH)
(SITE / "membench/_core.so").symlink_to(Path(sys.argv[2]).resolve())
sys.path.insert(0, str(SITE))
membench = importlib.import_module("membench")

try:
    import fake_cupy as cp
    import numpy as np
except ModuleNotFoundError as error:
    print(f"needs {error.name}")
    sys.exit(SKIPPED)
sys.modules["cupy"] = cp


def numbers(count: int = 1024, dtype: str = "float32") -> cp.ndarray:
    return cp.asarray(np.random.default_rng(1).uniform(1, 100, count).astype(dtype))


def doubling(microseconds: float) -> Callable[[cp.ndarray], cp.ndarray]:
    def double(x: cp.ndarray) -> cp.ndarray:
        cp.launch(microseconds)
        return cp.asarray(2 * x)

    return double


def main() -> None:
    unittest.main(argv=sys.argv[:1] + sys.argv[3:])
