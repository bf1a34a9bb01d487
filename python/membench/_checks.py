"""Whether a callable gives the results of another."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, is_dataclass

from membench._frameworks import Arguments, Array, Copy, Framework, leaves
from membench._meter import Match, Meter, Tolerance

_EXACT, _TYPICAL = Tolerance(1), -1.0
# MbElement, and the usual relative tolerance. The core has those of the 16-bit types.
_FLOATS = {
    "float16": (2, 0.0),
    "bfloat16": (3, 0.0),
    "float32": (4, 1e-4),
    "complex64": (4, 1e-4),
    "float64": (5, 1e-10),
    "complex128": (5, 1e-10),
}
_DOUBTS = {
    1: "is mostly NaN or infinite",
    2: "is all zero: if that is meant, give may_be_zero=True",
}
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # whose multiples have no fraction twice
_GUARD_BYTES, _GUARD_BYTE, _POISON_BYTE = 4096, 0x3E, 0xFF


class WrongError(Exception):
    """Its text says what a callable did wrong."""


@dataclass
class _Result:
    """A dense copy of an array, or with no framework any other value."""

    value: Array
    framework: Framework | None = None


@dataclass
class _Outcome:
    returned: list[_Result]
    arguments: list[_Result]  # as the call left them


def _type_name(array: Array) -> str:
    return str(array.dtype).removeprefix("torch.")


def _results_in(value: object) -> Iterator[object]:
    """Those of a dict go by their names, in whatever order they were put in."""
    if is_dataclass(value):
        value = [getattr(value, field.name) for field in fields(value)]
    elif isinstance(value, dict):
        value = [value[key] for key in sorted(value, key=str)]
    if isinstance(value, list | tuple):
        for item in value:
            yield from _results_in(item)
    elif value is not None:
        yield value


@dataclass
class Checker:
    meter: Meter
    arguments: Arguments
    first: Callable[..., object]
    prepare: Callable[[], object] | None
    rtol: float | None
    atol: float | None
    may_be_zero: bool
    doubt: str = ""  # why a match proves nothing

    def varied(self, seed: int, *, shifted: bool = False) -> list[Array]:
        """Other inputs of the same kind. Scaling keeps order and sign; integers may be indices."""
        spans = []
        has_floats = any(_type_name(span) in _FLOATS for span in self.arguments.spans)
        for i, (framework, _) in enumerate(self.arguments.arrays):
            span = self.arguments.spans[i]
            if _type_name(span) in _FLOATS:
                span = span * (0.8 - 0.3 * ((seed + 2 * i) * _GOLDEN_RATIO % 1))
            if shifted and (_type_name(span) in _FLOATS or not has_floats):
                span, before = framework.dense_copy(span), span
                span[1:] = before[:-1]
            spans.append(span)
        return spans

    def check(self, function: Callable[..., object], seed: int) -> None:
        """Raises WrongError. The callable runs before the first, so it finds no right result."""
        own, other = (Copy(self.arguments, _GUARD_BYTES) for _ in range(2))
        plain, varied = self.arguments.spans, self.varied(seed)
        actual, returned = self._run(function, own, plain)
        again = self._run_on_poison(function, own, varied, returned)
        expected, expected_again = (self._run(self.first, other, x)[0] for x in (plain, varied))
        outputs = self._outputs((plain, expected), (varied, expected_again))
        self._compare(actual, expected, plain, outputs, "")
        self._compare(again, expected_again, varied, outputs, "on its second call, ")
        pairs = zip(expected_again.returned, expected.returned, strict=False)
        if plain and expected.returned and not any(self._difference(*pair) for pair in pairs):
            shifted = self.varied(seed, shifted=True)  # the scale made no difference
            actual = self._run(function, own, shifted)[0]
            expected = self._run(self.first, other, shifted)[0]
            outputs = self._outputs((shifted, expected)) | outputs
            self._compare(actual, expected, shifted, outputs, "on other inputs, ")

    def _outputs(self, *runs: tuple[list[Array], _Outcome]) -> dict[int, bool]:
        """The arguments that the first writes, and whether it does so by over the tolerance.

        One run may not show that, as an argument may hold the result already.
        """
        outputs: dict[int, bool] = {}
        for inputs, outcome in runs:
            for i, after in enumerate(outcome.arguments):
                before = _Result(inputs[i], after.framework)
                if self._match(after, before, exactly=True).different:
                    outputs[i] = outputs.get(i) or bool(self._difference(before, after))
        return outputs

    def _owner(self, value: object) -> Framework | None:
        return next((f for f in self.meter.frameworks if f.owns(value)), None)

    def _keep(self, value: Array) -> _Result:
        framework = self._owner(value)
        return _Result(framework.dense_copy(value), framework) if framework else _Result(value)

    def _wait(self) -> None:
        """For all streams, so that work on another one is reported as that, and not as wrong."""
        for framework in self.meter.frameworks:
            framework.wait(for_device=True)

    def _run(
        self, function: Callable[..., object], copy: Copy, inputs: list[Array]
    ) -> tuple[_Outcome, list[object]]:
        copy.assign(inputs)
        owners = [framework for framework, _ in self.arguments.arrays]
        guards = [f.as_bytes(g) for f, pair in zip(owners, copy.guards, strict=True) for g in pair]
        for guard in guards:
            guard[...] = _GUARD_BYTE
        if self.prepare:
            self.prepare()
        self._wait()
        returned = list(_results_in(function(*copy.values)))
        self._wait()
        for i, guard in enumerate(guards):
            if bool((guard != _GUARD_BYTE).any()):
                side = "past the end" if i % 2 else "before the start"
                raise WrongError(f"it writes {side} of array argument {i // 2 + 1}")
        kept = [self._keep(value) for value in returned], [self._keep(x) for x in copy.spans]
        return _Outcome(*kept), returned

    def _run_on_poison(
        self, function: Callable[..., object], copy: Copy, inputs: list[Array], last: list[object]
    ) -> _Outcome:
        """Poisons the last results, which may be saved, and the memory that the next will get."""
        spans = [(f, f.span(value)) for value in last if (f := self._owner(value))]
        saved = [framework.dense_copy(span) for framework, span in spans]
        spares = [(framework, framework.empty(len(span), span)) for framework, span in spans]
        for framework, span in spans + spares:
            with framework.writing():
                framework.as_bytes(span)[...] = _POISON_BYTE
        spares = span = None  # type: ignore[assignment]
        try:
            return self._run(function, copy, inputs)[0]
        finally:
            for (framework, span), contents in zip(spans, saved, strict=True):
                with framework.writing():
                    span[...] = contents

    def _match(self, actual: _Result, expected: _Result, *, exactly: bool = False) -> Match:
        assert actual.framework
        assert expected.framework
        tolerance, kind = _EXACT, _FLOATS.get(_type_name(expected.value))
        if kind and not exactly and (self.rtol, self.atol) != (0, 0):
            relative = kind[1] if self.rtol is None else self.rtol
            tolerance = Tolerance(kind[0], relative, _TYPICAL if self.atol is None else self.atol)
        addresses = (
            actual.framework.address(actual.value),
            expected.framework.address(expected.value),
        )
        size = expected.value.nbytes
        return self.meter.match(*addresses, size, tolerance, may_be_zero=self.may_be_zero)

    def _difference(self, actual: _Result, expected: _Result, name: str = "") -> str:
        """With a name, it also notes any doubt about the expected result."""
        a, b = actual.value, expected.value
        if not (actual.framework and expected.framework):
            return self._difference_on_host(actual, expected)
        if tuple(a.shape) != tuple(b.shape) or _type_name(a) != _type_name(b):
            return f"is {_type_name(a)} {tuple(a.shape)}, and not {_type_name(b)} {tuple(b.shape)}"
        match = self._match(actual, expected)
        if name and match.doubt:
            self.doubt = f"the first callable's {name} {_DOUBTS[match.doubt]}"
        if not match.different:
            return ""
        is_float = _type_name(b) in _FLOATS and (self.rtol, self.atol) != (0, 0)
        return (
            f"differs in {match.different} {'elements' if is_float else 'bytes'}; the first, at "
            f"{match.first}, is {match.actual:.6g} and not {match.expected:.6g}"
        )

    def _difference_on_host(self, actual: _Result, expected: _Result) -> str:
        a, b = (
            r.value.tolist() if hasattr(r.value, "tolist") else r.value for r in (actual, expected)
        )
        rtol = _FLOATS["float32"][1] if self.rtol is None else self.rtol
        items, others = list(leaves(a)), list(leaves(b))
        if len(items) != len(others):
            return f"has {len(items)} elements, and not {len(others)}"
        for x, y in zip(items, others, strict=True):
            is_close = (
                isinstance(x, float)
                and isinstance(y, float)
                and math.isclose(x, y, rel_tol=rtol, abs_tol=self.atol or 0)
            )
            if x != y and not is_close:
                return f"has {x!r}, and not {y!r}"
        return ""

    def _compare(
        self,
        actual: _Outcome,
        expected: _Outcome,
        inputs: list[Array],
        outputs: dict[int, bool],
        when: str,
    ) -> None:
        results = [(f"result {i + 1}", x) for i, x in enumerate(expected.returned)]
        results = [("result", results[0][1])] if len(results) == 1 else results
        own = list(actual.returned)
        if len(own) != len(results):
            raise WrongError(
                f"it returns {len(own)} results, and the first callable {len(results)}"
            )
        for i, (after, wanted) in enumerate(zip(actual.arguments, expected.arguments, strict=True)):
            name, before = f"array argument {i + 1}", _Result(inputs[i], wanted.framework)
            if i in outputs:
                results.append((name, wanted))
                own.append(after)
                if not outputs[i]:
                    self.doubt = f"the first callable changes {name} by less than the tolerance"
            elif self._match(after, before, exactly=True).different:
                raise WrongError(f"it changes {name}, which the first callable leaves alone")
        for result, (name, wanted) in zip(own, results, strict=True):
            if difference := self._difference(result, wanted, name):
                raise WrongError(f"{when}its {name} {difference}")
        if not results and when:
            self.doubt = "the first callable returns nothing, and changes none of args"
