"""What the package's tests on the fake GPU share. with_package.py runs them."""

import sys
from collections.abc import Callable

from bench_case import SKIPPED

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
