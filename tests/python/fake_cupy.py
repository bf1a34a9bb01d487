"""As much of CuPy as the package uses, on host memory. Only `launch` takes time on the fake GPU."""

import ctypes
import weakref
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import membench
import numpy as np

L2_BYTES = 32 << 20
MISS_GBS = 2000

core = ctypes.CDLL(Path(membench.__file__).with_name("_core.so"))
core.fake_was_flushed.restype = ctypes.c_bool
uint8 = np.uint8


@dataclass
class Pointer:
    ptr: int
    owner: object

    def __add__(self, offset: int) -> "Pointer":
        return Pointer(self.ptr + offset, self.owner)

    def __sub__(self, offset: int) -> "Pointer":
        return self + -offset


class ndarray(np.ndarray):
    device = SimpleNamespace(id=0)

    def __new__(
        cls, shape: object, dtype: object, first: Pointer, strides: object = None
    ) -> "ndarray":
        layout = {
            "shape": tuple(np.atleast_1d(shape).tolist()),
            "typestr": np.dtype(dtype).str,
            "data": (first.ptr, False),
            "strides": strides,
        }
        return np.asarray(SimpleNamespace(__array_interface__=layout, owner=first.owner)).view(cls)

    @property
    def data(self) -> Pointer:
        return Pointer(self.ctypes.data, self)


class _Lease:
    pass


_free_blocks: dict[int, list[np.ndarray]] = defaultdict(list)


def empty(shape: object, dtype: object) -> ndarray:
    """As a memory pool does, it gives the block that was freed last, with what that held."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    free, lease = _free_blocks[size], _Lease()
    block = free.pop() if free else np.zeros(size + 512, uint8)
    weakref.finalize(lease, free.append, block)
    return ndarray(shape, dtype, Pointer(-(-block.ctypes.data // 512) * 512, lease))


def asarray(values: np.ndarray) -> ndarray:
    array = empty(values.shape, values.dtype)
    array[...] = values
    return array


@dataclass
class Stream:
    ptr: int

    def __enter__(self) -> "Stream":
        streams.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        streams.pop()

    def synchronize(self) -> None:
        core.fake_wait()


class Device(nullcontext):
    id = 0

    def synchronize(self) -> None:
        core.fake_wait()


streams = [Stream(0)]  # the last is the current one
cuda = SimpleNamespace(
    Device=Device,
    ExternalStream=Stream,
    Stream=Stream,
    get_current_stream=lambda: streams[-1],
    is_available=lambda: True,
)

pool = SimpleNamespace(total_bytes=lambda: 0)


def get_default_memory_pool() -> SimpleNamespace:
    return pool


_in_l2: dict[int, int] = {}  # sizes by address, the oldest first


def launch(microseconds: float, *read: ndarray) -> None:
    """A kernel that takes so long, and longer for those of its inputs that are not in L2."""
    if core.fake_was_flushed():
        _in_l2.clear()
    missed_bytes = 0
    for array in read:
        missed_bytes += array.nbytes - _in_l2.pop(array.data.ptr, 0)
        _in_l2[array.data.ptr] = array.nbytes
    while sum(_in_l2.values()) > L2_BYTES:
        del _in_l2[next(iter(_in_l2))]
    microseconds += missed_bytes / MISS_GBS / 1000
    read_bytes = sum(array.nbytes for array in read)
    core.fake_launch(*map(ctypes.c_double, (microseconds, read_bytes, missed_bytes)))
