"""How long one callable's GPU work takes."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from membench._frameworks import Arguments, Copy, bytes_held_by
from membench._meter import (
    CACHES,
    Job,
    Meter,
    NoCountersError,
    NoMemoryError,
    RawTiming,
    open_meter,
)

Caches = Literal["cold", "warm"]

# In the order of MbFlag's bits.
FLAGS = {
    "noisy": "its samples differ by over 2%",
    "host-bound": "it waits for the GPU, so the host's time is in the figure",
    "unjoined": "it leaves work on another stream, which is in the figure",
    "contended": "another process or stream was using the GPU",
    "throttled": "the GPU's clock was low",
    "over-limit": "DRAM cannot move so many bytes in this time",
}
SECTOR_BYTES = 32
# A copy includes the gaps of a view, so one that is sparser than this gets fewer, and a flush.
_MOST_SPARSE = 8
# What a callable holds itself cannot rotate. From this size on, only a flush makes a call cold.
_MOST_HELD_BYTES = 2**20
_STORE_CONFLICTS = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum"
_COUNTED = (
    *("l2_sectors", "dram_read_bytes", "dram_write_bytes", "load_sectors", "load_requests"),
    *("store_sectors", "store_requests", "shared_conflicts", _STORE_CONFLICTS),
)


def format_figure(figure: float) -> str:
    """Three significant digits, or all before the point."""
    return f"{figure:.{max(0, 2 - math.floor(math.log10(figure))) if figure > 0 else 0}f}"


@dataclass(repr=False)
class Timing:
    """The time of one call on the GPU, without the cost of launching it."""

    us: float = math.nan  # the median
    low_us: float = math.nan  # and its 95% interval
    high_us: float = math.nan
    bytes: float | None = None
    floor_us: float | None = None  # of the best plain kernel on as many bytes, timed alike
    flags: tuple[str, ...] = ()  # keys of FLAGS
    counters: dict[str, float] = field(default_factory=dict)  # of one call
    caches: str = "cold"
    method: str = ""  # how the caches got into that state
    samples: int = 0
    notes: tuple[str, ...] = ()

    @property
    def gbs(self) -> float | None:
        return self.bytes / self.us / 1000 if self.bytes and self.us else None

    def _headline(self) -> str:
        parts = [f"{format_figure(self.us)} us"]
        if self.gbs:
            parts.append(f"{format_figure(self.gbs)} GB/s")
        if self.floor_us and self.us:
            parts.append(f"{self.floor_us / self.us:.0%} of what is possible at this size")
        return ", ".join(parts)

    def _details(self) -> list[str]:
        counted = ", ".join(f"{name}={format_figure(n)}" for name, n in self.counters.items())
        flags = [f"{flag}: {FLAGS[flag]}" for flag in self.flags if flag in FLAGS]
        return [*flags, *self.notes, *([counted] if counted else [])]

    def __repr__(self) -> str:
        state = f"{self.caches} caches: {self.method}"
        return "\n  ".join([self._headline(), state, *self._details()])


def _describe_method(raw: RawTiming, job: Job) -> str:
    if raw.is_rotated:
        return f"the calls rotate over {len(job.rotation)} copies of the arguments"
    if job.caches == "warm":
        return "each call follows another"
    if not raw.is_flushed:
        return "back-to-back calls gain nothing from L2"
    hint = "" if job.prepare or job.rotation[0] else ". Give args= to avoid that"
    return f"L2 is flushed before each call, which adds about 2 us{hint}"


def _count(meter: Meter, job: Job) -> dict[str, float]:
    n = meter.count(job, _COUNTED)
    counters = {
        "dram_read_bytes": n["dram_read_bytes"],
        "dram_write_bytes": n["dram_write_bytes"],
        "l2_bytes": n["l2_sectors"] * SECTOR_BYTES,
        "sectors_per_load": n["load_sectors"] / (n["load_requests"] or math.nan),
        "sectors_per_store": n["store_sectors"] / (n["store_requests"] or math.nan),
        "shared_load_conflicts": n["shared_conflicts"],
        "shared_store_conflicts": n[_STORE_CONFLICTS],
    }
    return {name: value for name, value in counters.items() if not math.isnan(value)}


def time_jobs(meter: Meter, jobs: Sequence[Job], *, counters: bool) -> list[Timing]:
    """The jobs move the same bytes, so they share the floor of the fastest."""
    raws = meter.time(jobs)
    floor_us, notes = None, []
    try:
        if jobs[0].bytes:
            floor_us = meter.time_floor(jobs[0].bytes, min(raws, key=lambda raw: raw.us))
    except NoMemoryError as error:
        notes.append(str(error))
    try:
        counted = [_count(meter, job) if counters else {} for job in jobs]
    except NoCountersError as error:
        counted = [{} for _ in jobs]
        notes.append(f"no counters: {error}")
        warnings.warn(notes[-1], RuntimeWarning, stacklevel=3)
    return [
        Timing(
            *(raw.us, raw.low_us, raw.high_us, job.bytes, floor_us),
            flags=tuple(flag for bit, flag in enumerate(FLAGS) if raw.flags >> bit & 1),
            counters=own,
            caches=job.caches,
            method=_describe_method(raw, job),
            samples=raw.samples,
            notes=tuple(notes),
        )
        for raw, job, own in zip(raws, jobs, counted, strict=True)
    ]


def check_options(moved_bytes: float | None, caches: str, *functions: object) -> None:
    if caches not in CACHES:
        raise ValueError(f"caches must be 'cold' or 'warm', not {caches!r}")
    if moved_bytes is not None and not 1 <= moved_bytes < math.inf:
        raise ValueError(f"bytes must be a number from 1 up, not {moved_bytes!r}")
    for function in functions:
        if not callable(function):
            raise TypeError(f"{type(function).__name__} is no callable. Give `f`, and not `f(x)`")


def rotate(meter: Meter, arguments: Arguments, job: Job, functions: list[object]) -> Job:
    """Gives a cold job as many copies of its arguments as keep each other out of L2."""
    may_rotate = job.caches == "cold" and arguments.bytes and not job.prepare
    if may_rotate and bytes_held_by(functions, meter.frameworks) < _MOST_HELD_BYTES:
        spanned_bytes = sum(int(span.nbytes) for span in arguments.spans)
        count = meter.rotation_count(max(arguments.bytes, spanned_bytes // _MOST_SPARSE))
        # A call may read only a part, as of a table. Without a footprint, the core tries a flush.
        if job.bytes or count > 1:
            job.footprint_bytes = int(min(arguments.bytes, job.bytes or math.inf))
        if count > 1:
            job.rotation = [Copy(arguments).values for _ in range(count)]
    return job


def measure(
    function: Callable[..., object],
    *,
    args: Sequence[object] = (),
    bytes: float | None = None,
    caches: Caches = "cold",
    counters: bool = False,
    stream: object = None,
    prepare: Callable[[], object] | None = None,
) -> Timing:
    """Times the GPU work of `function(*args)`, which is called many times.

    args: On cold caches, the calls get copies of the arrays among these in turn.
    bytes: What one call reads plus what it writes. It gives `gbs` and `floor_us`.
    caches: "cold" if the inputs are not in L2, as in most programs; else "warm".
    counters: Whether to read the hardware counters too, which takes about a second.
    stream: A stream of PyTorch or CuPy, or its address. By default the current one.
    prepare: Restores state before each call, untimed. The calls then get `args` themselves.
    """
    check_options(bytes, caches, function, *([prepare] if prepare else []))
    with open_meter(args, stream) as (meter, arguments):
        job = Job(function, [arguments.values], caches, bytes, prepare=prepare)
        return time_jobs(meter, [rotate(meter, arguments, job, [function])], counters=counters)[0]
