"""Which of several callables is fastest, among those that are right."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from membench._checks import Checker, WrongError
from membench._frameworks import Copy
from membench._meter import Gpu, Job, Meter, RawTiming, open_meter
from membench._rows import save
from membench.timing import FLAGS, Caches, Timing, check_options, format_figure, rotate, time_jobs

# Two runs of one kernel agree this well, so a smaller difference says nothing.
TIE_SHARE = 0.02
_HOST_BOUND = 1 << list(FLAGS).index("host-bound")


@dataclass(repr=False)
class Entry(Timing):
    """One callable of a comparison. One that gives a wrong result has no time."""

    correct: bool | None = None  # None if a wrong callable would have passed too
    reason: str = ""  # unless it is correct

    @property
    def may_win(self) -> bool:
        return bool(self.correct) and "over-limit" not in self.flags

    def _headline(self) -> str:
        return f"WRONG: {self.reason}" if self.correct is False else super()._headline()

    def _details(self) -> list[str]:
        return [
            *([f"unverified: {self.reason}"] if self.correct is None else []),
            *super()._details(),
        ]

    def __repr__(self) -> str:
        return self._headline() if self.correct is False else super().__repr__()


class Comparison(Mapping[str, Entry]):
    """The entries by name, in the order given."""

    def __init__(self, entries: dict[str, Entry], gpu: Gpu, size_bytes: float) -> None:
        self._entries, self.gpu, self.size_bytes = entries, gpu, size_bytes

    def __getitem__(self, name: str) -> Entry:
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def _ranking(self) -> list[str]:
        return sorted((name for name in self if self[name].may_win), key=lambda name: self[name].us)

    def _leaders(self) -> list[str]:
        ranking = self._ranking()
        if not ranking:
            return []
        best = self[ranking[0]]
        return [
            name
            for name in ranking
            if self[name].low_us <= best.high_us or self[name].us <= best.us * (1 + TIE_SHARE)
        ]

    @property
    def winner(self) -> str | None:
        """The fastest correct callable. None in a tie, or if none is known to be correct."""
        leaders = self._leaders()
        return leaders[0] if len(leaders) == 1 else None

    def save(self, path: str | os.PathLike[str], name: str = "comparison") -> None:
        """Writes rows for `membench report`."""
        save(path, [self], name)

    def _answer(self) -> str:
        ranking, leaders = self._ranking(), self._leaders()
        if not ranking:
            return "No winner: no callable is known to be right."
        if len(leaders) > 1:
            return f"A tie: {' and '.join(leaders)}."
        if len(ranking) == 1:
            return f"Only {ranking[0]} can win."
        ratio = self[ranking[1]].us / self[ranking[0]].us
        return f"{ranking[0]} is {format_figure(ratio)} times as fast as {ranking[1]}."

    def __repr__(self) -> str:
        width = max(map(len, self))
        lines = [self._answer()]
        for name, entry in self.items():
            lines.append(f"{name:{width}}  {entry._headline()}")
            lines += [" " * (width + 2) + detail for detail in entry._details()]
        lines += dict.fromkeys(f"{e.caches} caches: {e.method}" for e in self.values() if e.method)
        return "\n  ".join(lines)


def _afresh(checker: Checker, job: Job) -> Job:
    """The same job, with other values in its arguments before each call."""
    copy, seeds = Copy(checker.arguments), count()

    def prepare() -> None:
        copy.assign(checker.varied(next(seeds)))
        if job.prepare:
            job.prepare()

    return replace(job, rotation=[copy.values], footprint_bytes=0, prepare=prepare)


def _is_clearly_longer(fresh: RawTiming, repeated: RawTiming) -> bool:
    if fresh.flags & _HOST_BOUND:
        return bool(fresh.low_us > 1.5 * repeated.high_us + 20)
    return bool(fresh.low_us > 1.1 * repeated.high_us + 1)


def _do_less_when_repeated(meter: Meter, fresh: list[Job], jobs: list[Job]) -> bool:
    """As one that keeps its last result does, or a sort in place. Both kinds are timed cold."""
    repeated = [
        replace(own, prepare=job.prepare or (lambda: None))
        for own, job in zip(fresh, jobs, strict=True)
    ]
    timings = meter.time([replace(job, caches="cold") for job in fresh + repeated])
    return any(map(_is_clearly_longer, timings[: len(jobs)], timings[len(jobs) :]))


def _find_wrong(checker: Checker, functions: Mapping[str, Callable[..., object]]) -> dict[str, str]:
    reasons = {}
    for seed, (name, function) in enumerate(functions.items()):
        try:
            checker.check(function, seed)
        except WrongError as error:
            reasons[name] = str(error)
    return reasons


def compare(
    functions: Mapping[str, Callable[..., object]],
    *,
    args: Sequence[object] = (),
    bytes: float | None = None,
    caches: Caches = "cold",
    counters: bool = False,
    stream: object = None,
    prepare: Callable[[], object] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    may_be_zero: bool = False,
) -> Comparison:
    """Checks each callable against the first, and times those that are right in turns.

    What a callable returns is checked, and what it writes to the arrays among `args`. The calls get
    copies of those. The other options are as for `measure`.

    rtol, atol: An element may differ from the first callable's b by atol + rtol * |b|.
    may_be_zero: Whether a right result may be all zeros.
    """
    if not isinstance(functions, Mapping) or not functions:
        raise TypeError('compare takes callables by name, as in {"torch": f, "mine": g}')
    check_options(bytes, caches, *functions.values(), *([prepare] if prepare else []))
    for name, tolerance in ("rtol", rtol), ("atol", atol):
        if tolerance is not None and not tolerance >= 0:
            raise ValueError(f"{name} must be a number from 0 up, not {tolerance!r}")
    first_name, first = next(iter(functions.items()))
    with open_meter(args, stream) as (meter, arguments):
        checker = Checker(meter, arguments, first, prepare, rtol, atol, may_be_zero)
        wrong = _find_wrong(checker, functions)
        if first_name in wrong:  # then nothing can be said of the others
            checker.doubt, wrong = f"{first_name} is wrong", {first_name: wrong[first_name]}
        right = {name: function for name, function in functions.items() if name not in wrong}
        shared = Job(first, [Copy(arguments).values], caches, bytes, prepare=prepare)
        shared = rotate(meter, arguments, shared, list(right.values()))
        jobs = [replace(shared, function=function) for function in right.values()]
        fresh = [_afresh(checker, job) for job in jobs] if arguments.arrays else []
        is_single = bool(fresh) and _do_less_when_repeated(meter, fresh, jobs)
        timings = time_jobs(meter, fresh if is_single else jobs, counters=counters) if jobs else []
        if first_name not in wrong:
            wrong |= _find_wrong(checker, right)  # as one may go wrong only when it is repeated
    doubt = checker.doubt or ("" if len(functions) > 1 else "there is nothing to compare it with")
    entries = {}
    for name, timing in zip(right, timings, strict=True):
        if "unjoined" in timing.flags:
            wrong[name] = "it leaves work on a stream that it does not join to the current one"
        entries[name] = Entry(**vars(timing), correct=None if doubt else True, reason=doubt)
        if is_single:
            entries[name].flags += ("single",)
            entries[name].method += ". The arguments get new values, as a repeated call does less"
    entries |= {
        name: Entry(caches=caches, correct=False, reason=why) for name, why in wrong.items()
    }
    return Comparison(
        {name: entries[name] for name in functions}, meter.gpu, bytes or arguments.bytes
    )
