"""<membench/measure.h> through ctypes."""

import ctypes as c
import gc
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from membench._frameworks import Arguments, Framework, in_use

_OK, _BAD_ARGUMENT, _NO_GPU, _NO_MEMORY, _NO_COUNTERS = range(5)
_LEGACY_STREAM = 1  # which the frameworks call 0
CACHES = {"warm": 0, "cold": 1}


class Error(RuntimeError):
    """The GPU could not be measured."""


class NoGpuError(Error):
    """There is no GPU that can be used."""


class NoMemoryError(Error):
    pass


class NoCountersError(Error):
    pass


class _StaleGraphError(Exception):
    """A graph keeps the addresses of freed arrays, and their memory may be gone."""


_Hook = c.CFUNCTYPE(None, c.c_void_p, c.c_void_p)


def _fields(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    return [(name, kind) for kind, names in groups for name in names.split()]


class Gpu(c.Structure):
    _fields_ = _fields(
        (c.c_char * 256, "name"),
        (c.c_int, "sm_version"),
        (c.c_uint, "sm_count"),
        (c.c_size_t, "l2_bytes memory_bytes"),
        (c.c_double, "peak_clock_mhz dram_peak_gbs"),
    )


class _Launch(c.Structure):
    _fields_ = _fields(
        (_Hook, "launch prepare"),
        (c.c_void_p, "user"),
        (c.c_double, "bytes"),
        (c.c_int, "caches"),
        (c.POINTER(c.c_void_p), "rotation"),
        (c.c_size_t, "rotation_count footprint_bytes"),
        (c.c_bool, "is_never_captured"),
    )


class RawTiming(c.Structure):
    _fields_ = _fields(
        (c.c_double, "us low_us high_us gbs"),
        (c.c_uint, "flags samples launches_per_sample"),
        (c.c_int, "caches"),
        (c.c_bool, "is_graph is_rotated is_flushed"),
    )


class Tolerance(c.Structure):
    _fields_ = _fields((c.c_int, "element"), (c.c_double, "relative absolute"))


class _Results(c.Structure):
    _fields_ = _fields(
        (c.c_void_p, "actual expected"),
        (c.c_size_t, "bytes"),
        (Tolerance, "tolerance"),
        (c.c_bool, "may_be_zero"),
    )


class Match(c.Structure):
    _fields_ = _fields(
        (c.c_size_t, "different first"),
        (c.c_double, "actual expected largest_error"),
        (c.c_int, "doubt"),
    )


@cache
def _library() -> c.CDLL:
    library = c.CDLL(str(Path(__file__).with_name("_core.so")))
    library.mb_error.restype = c.c_char_p
    library.mb_gpu.restype = c.POINTER(Gpu)
    library.mb_rotation_count.restype = c.c_size_t
    return library


def _check(status: int, handle: c.c_void_p) -> None:
    kinds = {_NO_GPU: NoGpuError, _NO_MEMORY: NoMemoryError, _NO_COUNTERS: NoCountersError}
    if status != _OK:
        cause = _library().mb_error(handle).decode(errors="replace")
        raise (ValueError if status == _BAD_ARGUMENT else kinds.get(status, Error))(cause)


# One for each GPU. They stay open, as the frameworks keep memory that belongs to their streams.
_handles: dict[int, c.c_void_p] = {}
_turn = threading.RLock()


def _handle_for(device: int, stream: int) -> c.c_void_p:
    if device not in _handles:
        handle = c.c_void_p()
        try:
            _check(_library().mb_open(c.c_void_p(stream), c.byref(handle)), handle)
        except Error:
            _library().mb_close(handle)
            raise
        _handles[device] = handle
    _library().mb_set_stream(_handles[device], c.c_void_p(stream))
    return _handles[device]


@dataclass
class Job:
    """A callable, and the arguments that its calls get in turn."""

    function: Callable[..., object]
    rotation: Sequence[tuple[object, ...]]
    caches: str
    bytes: float | None = None
    footprint_bytes: int = 0  # of one set of arguments; 0 if they do not rotate
    prepare: Callable[[], object] | None = None


class Meter:
    """The core on one stream, for the length of one call of the package."""

    def __init__(self, handle: c.c_void_p, stream: int, frameworks: list[Framework]) -> None:
        self._handle, self._stream, self.frameworks = handle, stream, frameworks
        self.gpu: Gpu = _library().mb_gpu(handle).contents
        self._error: BaseException | None = None
        self._is_in_callable = False
        self._can_capture = all(framework.can_capture for framework in frameworks)
        self._released_at_capture: int | None = None

    def rotation_count(self, footprint_bytes: int) -> int:
        return int(_library().mb_rotation_count(self._handle, c.c_size_t(footprint_bytes)))

    def time(self, jobs: Sequence[Job]) -> list[RawTiming]:
        timings = (RawTiming * len(jobs))()
        try:
            self._run(_library().mb_time, jobs, timings)
        except _StaleGraphError:
            self._can_capture = False
            self._run(_library().mb_time, jobs, timings)
        return list(timings)

    def count(self, job: Job, names: Sequence[str]) -> dict[str, float]:
        values = (c.c_double * len(names))()
        self._run(_library().mb_count, [job], ",".join(names).encode(), values)
        return dict(zip(names, values, strict=True))

    def time_floor(self, moved_bytes: float, like: RawTiming) -> float:
        us = c.c_double()
        arguments = c.c_double(moved_bytes), c.byref(like), c.byref(us)
        _check(_library().mb_time_floor(self._handle, *arguments), self._handle)
        return us.value

    def match(
        self, actual: int, expected: int, size: int, tolerance: Tolerance, *, may_be_zero: bool
    ) -> Match:
        match, results = Match(), _Results(actual, expected, size, tolerance, may_be_zero)
        _check(_library().mb_match(self._handle, c.byref(results), c.byref(match)), self._handle)
        return match

    def _call_beside_graphs(self, function: Callable[[], object], *, is_captured: bool) -> None:
        if is_captured and self._released_at_capture is None:
            self._released_at_capture = sum(f.released_bytes() for f in self.frameworks)
        function()
        before = self._released_at_capture
        if before is not None and sum(f.released_bytes() for f in self.frameworks) > before:
            self._error = _StaleGraphError()
            raise self._error

    def _call(self, function: Callable[[], object], stream: int) -> None:
        """An exception cannot pass through C, so it stops the core and is raised afterwards."""
        is_captured = stream != (self._stream or _LEGACY_STREAM)
        try:
            with _on_stream(self.frameworks if is_captured else [], stream):
                try:
                    self._is_in_callable = True
                    if not self._error:
                        self._call_beside_graphs(function, is_captured=is_captured)
                        return
                finally:
                    self._is_in_callable = False
        except BaseException as error:
            # What works only outside a graph, as random numbers may, is timed without one.
            if not (is_captured and isinstance(error, Exception)):
                self._error = error
        _library().mb_stop(self._handle)

    def _launch_of(self, job: Job) -> _Launch:
        count = len(job.rotation) if job.footprint_bytes else 0
        # Results are kept for a lap, so that the allocator makes them rotate too.
        results: deque[object] = deque(maxlen=count)

        def launch(index: int | None, stream: int) -> None:
            self._call(lambda: results.append(job.function(*job.rotation[index or 0])), stream)

        prepare = job.prepare
        return _Launch(
            _Hook(launch),
            _Hook(lambda _, stream: self._call(prepare, stream)) if prepare else _Hook(),
            bytes=job.bytes or 0,
            caches=CACHES[job.caches],
            rotation=(c.c_void_p * count)(*range(count)),
            rotation_count=count,
            footprint_bytes=job.footprint_bytes,
            is_never_captured=not self._can_capture,
        )

    def _run(self, function: Callable[..., int], jobs: Sequence[Job], *more: object) -> None:
        launches = [self._launch_of(job) for job in jobs]
        with self._undisturbed():
            array = (_Launch * len(jobs))(*launches)
            status = function(self._handle, array, c.c_size_t(len(jobs)), *more)
        error, self._error, self._released_at_capture = self._error, None, None
        if error:
            raise error
        _check(status, self._handle)

    @contextmanager
    def _undisturbed(self) -> Iterator[None]:
        """A collection can outlast the gate. And ctypes would drop a Ctrl-C between two calls."""
        usual = signal.getsignal(signal.SIGINT)

        def interrupt(number: int, frame: FrameType | None) -> None:
            try:
                usual(number, frame)  # type: ignore[operator, misc]
            except BaseException as error:
                self._error = error
                if self._is_in_callable:
                    raise

        with ExitStack() as stack:
            if callable(usual) and threading.current_thread() is threading.main_thread():
                stack.callback(signal.signal, signal.SIGINT, usual)
                signal.signal(signal.SIGINT, interrupt)
            if gc.isenabled():
                stack.callback(gc.enable)
                gc.disable()
            yield


@contextmanager
def _on_stream(frameworks: list[Framework], stream: int) -> Iterator[None]:
    with ExitStack() as stack:
        for framework in frameworks:
            if framework.stream() != stream:
                stack.enter_context(framework.on_stream(stream))
        yield


def _handle_of(stream: object) -> int:
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int):
        raise TypeError(f"stream must be one of PyTorch or CuPy, or its address, not {stream!r}")
    return handle


@contextmanager
def open_meter(args: Sequence[object], stream: object) -> Iterator[tuple[Meter, Arguments]]:
    """On the GPU of the arguments, and on `stream` or else the current one."""
    if not isinstance(args, tuple | list):
        raise TypeError("args must be a tuple, as in args=(x,)")
    frameworks = in_use()
    arguments = Arguments(tuple(args), frameworks)
    owners = arguments.arrays or [(framework, None) for framework in frameworks]
    device = owners[0][0].device(owners[0][1]) if owners else 0
    with _turn, ExitStack() as stack:
        for framework in frameworks:
            stack.enter_context(framework.on_device(device))
            framework.wait(for_device=False)  # which also makes its context the current one
        current = max((framework.stream() for framework, _ in owners), default=0)
        handle = current if stream is None else _handle_of(stream)
        stack.enter_context(_on_stream(frameworks, handle))
        yield Meter(_handle_for(device, handle), handle, frameworks), arguments
