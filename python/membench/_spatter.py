"""Translates a suite of Spatter into index expressions. `bench pattern --spatter` runs this text.

A case becomes one line of fields between tabs, for harness/pattern/recorded.c. A line with no tab
is a note.
"""

from __future__ import annotations

import difflib
import json
import math
import sys
from pathlib import Path
from typing import Any

MOST_BYTES = 64 * 2**20
MOST_CASES = 4096
MOST_INDICES = 2**24  # in all patterns together
MOST_ACCESSES = 2**36
MOST_REPEATED = 2**24  # of a case that never moves on

# The patterns that each kernel needs.
KERNELS = {
    "gather": ("pattern",),
    "scatter": ("pattern",),
    "gs": ("pattern-gather", "pattern-scatter"),
    "multigather": ("pattern", "pattern-gather"),
    "multiscatter": ("pattern", "pattern-scatter"),
}
# The default and the least value of each.
NUMBERS = {
    "count": (1024, 1),
    "wrap": (1, 1),
    "pattern-size": (0, 1),
    "boundary": (0, 0),
    "delta": (8, 0),
    "delta-gather": (8, 0),
    "delta-scatter": (8, 0),
}
UNUSED = ("local-work-size", "nruns", "seed")
KEYS = ("name", "kernel", "pattern", "pattern-gather", "pattern-scatter", *NUMBERS, *UNUSED)


def whole(value: object, what: str, least: int, most: int = 2**40) -> int:
    if isinstance(value, str) and value.strip().isdecimal():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        raise ValueError(f"{what} must be a whole number, not {value!r:.40}")
    if not least <= value <= most or value != int(value):
        raise ValueError(f"{what} must be a whole number from {least} to {most}, not {value}")
    return int(value)


def uniform(length: str, stride: str, delta: str = "") -> tuple[list[int], int | None]:
    count, step = whole(length, "a length", 1, MOST_INDICES), whole(stride, "a stride", 1)
    indices = list(range(0, count * step, step))
    if delta.upper() == "NR":
        return indices, count * step
    return indices, whole(delta, "a delta", 1) if delta else None


def mostly_stride_1(length: str, places: str, gaps: str) -> tuple[list[int], int | None]:
    at = [whole(place, "a gap's place", 0) for place in places.split(",")]
    sizes = [whole(gap, "a gap", 0) for gap in gaps.split(",")]
    if len(sizes) not in (1, len(at)) or at != sorted(set(at)):
        raise ValueError("MS1 needs rising places, and one gap or one for each")
    steps = {place: sizes[i % len(sizes)] for i, place in enumerate(at)}
    indices = [steps.get(0, 1) - 1]
    for place in range(1, whole(length, "a length", 1, MOST_INDICES)):
        indices.append(indices[-1] + steps.get(place, 1))
    return indices, None


def laplacian(dimensions: str, order: str, size: str) -> tuple[list[int], int | None]:
    arms = [
        (step + 1) * whole(size, "a size", 1) ** dimension
        for dimension in range(whole(dimensions, "the dimensions", 1, 32))
        for step in range(whole(order, "an order", 1, 4096))
    ]
    return [arms[-1] + offset for offset in (*(-arm for arm in reversed(arms)), 0, *arms)], 1


def generate(pattern: object) -> tuple[list[int], int | None]:
    """The indices, and the delta if the pattern has one of its own."""
    generators: dict[str, Any] = {
        "UNIFORM": uniform,
        "MS1": mostly_stride_1,
        "LAPLACIAN": laplacian,
    }
    if isinstance(pattern, str) and ":" in pattern:
        name, *arguments = (part.strip() for part in pattern.replace('"', "").split(":"))
        try:
            indices, delta = generators[name.upper()](*arguments)
        except (KeyError, TypeError):
            raise ValueError(
                f"{pattern!r:.60} is none of UNIFORM:LENGTH:STRIDE[:DELTA|NR], "
                "MS1:LENGTH:PLACES:GAPS and LAPLACIAN:DIMENSIONS:ORDER:SIZE"
            ) from None
        pattern = indices
    else:
        pattern, delta = pattern.split(",") if isinstance(pattern, str) else pattern, None
    if not isinstance(pattern, list) or not pattern:
        raise ValueError("a pattern must be a generator, or a list of at least one index")
    return [whole(index, "an index", 0, 2**63) for index in pattern], delta


def read_side(case: dict[str, Any], key: str, case_count: int) -> tuple[list[int], int]:
    indices, own_delta = generate(case[key])
    if case["pattern-size"] > len(indices):
        raise ValueError(f"pattern-size is over the {len(indices)} indices of its {key}")
    # By default, Spatter keeps all cases together within 65 GB.
    boundary = case["boundary"] or (65 * 10**9 - 1) // 8 // case_count // 2
    indices = [index % boundary for index in indices[: case["pattern-size"] or None]]
    whole(max(indices), "an index", 0, 2**32 - 1)
    return indices, case[key.replace("pattern", "delta")] if own_delta is None else own_delta


def complete(given: object) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise ValueError("it must be an object with keys")
    case = {key.lower(): value for key, value in given.items()}
    for key in sorted(case.keys() - KEYS):
        near = "".join(f" Did you mean '{k}'?" for k in difflib.get_close_matches(key, KEYS, 1))
        raise ValueError(f"unknown key {key!r:.60}.{near} The keys are {', '.join(KEYS)}")
    for key, (default, least) in NUMBERS.items():
        case[key] = whole(case[key], key, least) if key in case else default
    kernel = case["kernel"] = str(case.get("kernel", "gather")).lower()
    if kernel not in KERNELS:
        raise ValueError(f"unknown kernel {kernel!r:.60}. The kernels are {', '.join(KERNELS)}")
    for key in KERNELS[kernel]:
        if key not in case:
            raise ValueError(f"{kernel} needs a {key}")
    return case


def translate(number: int, case: dict[str, Any], case_count: int) -> tuple[list[str], int]:
    """The lines of a case, and how many indices it has."""
    kernel, count, notes = case["kernel"], case["count"], []
    sides = [read_side(case, key, case_count) for key in KERNELS[kernel]]
    if kernel.startswith("multi"):
        (outer, delta), (inner, _) = sides
        whole(max(inner), f"an index of {KERNELS[kernel][1]}", 0, len(outer) - 1)
        sides = [([outer[index] for index in inner], delta)]
    length = len(sides[0][0])
    if len(sides[-1][0]) != length:
        raise ValueError("pattern-gather and pattern-scatter must be equally long")
    if not any(delta for _, delta in sides) and count > max(1, MOST_REPEATED // length):
        count = max(1, MOST_REPEATED // length)
        notes.append(f"Case {number} has a delta of 0, so {count} of its equal steps stand for all")
    accesses = whole(count * length, "count times the pattern's length", 1, MOST_ACCESSES)

    # Where a block holds whole patterns, each thread keeps its entry in a register.
    threads = length * 32 // math.gcd(length, 32)
    threads *= max(1, 256 // threads)
    entry, step = f"tid%{length}", f"(block*{threads // length} + tid/{length})"
    if threads > 1024:
        threads, entry, step = 256, f"i%{length}", f"(i/{length})"
    indices = [f"list({entry} + {n * length}) + {step}*{d}" for n, (_, d) in enumerate(sides)]
    if kernel.endswith("gather"):
        indices.append("-")
    elif kernel.endswith("scatter"):
        indices.insert(0, entry + (f" + {step}%{case['wrap']}*{length}" * (case["wrap"] > 1)))

    shown = [case[key] for key in KERNELS[kernel][: len(sides)]]
    title = case.get("name") or " to ".join(
        p if ":" in str(p) else f"{length} indices" for p in shown
    )
    text = " ".join(f"{kernel} {title}".encode(errors="replace").decode().split())[:100]
    listed = " ".join(str(index) for side, _ in sides for index in side)
    fields = (
        f"{number}-{kernel}",
        f"{number}: {text}",
        accesses,
        8 * accesses * len(sides),
        threads,
    )
    return [*notes, "\t".join(map(str, (*fields, *indices, listed))).replace("\0", "")], length


def read_suite(path: str) -> list[str]:
    with Path(path).open("rb") as file:
        text = file.read(MOST_BYTES + 1)
    if len(text) > MOST_BYTES:
        raise ValueError("it is over the limit of 64 MiB")
    cases = json.loads(text)
    if not isinstance(cases, list) or not 1 <= len(cases) <= MOST_CASES:
        raise ValueError(f"a suite is a list of 1 to {MOST_CASES} cases, between [ and ]")
    lines, unused, index_count = [], set(), 0
    for number, given in enumerate(cases):
        try:
            case = complete(given)
            more, length = translate(number, case, len(cases))
            index_count = whole(index_count + length, "the suite's indices", 1, MOST_INDICES)
        except ValueError as error:
            raise ValueError(f"case {number}: {error}") from None
        lines += more
        unused |= case.keys() & UNUSED
    note = f"{', '.join(sorted(unused))}: not used, as each launch is tuned and sampled here"
    return [*lines, note] if unused else lines


def main(path: str) -> int:
    try:
        text, status = "\n".join(read_suite(path)), 0
    except OSError as error:
        text, status = f"cannot read {path}: {error.strerror}", 1
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        text, status = f"{path} is not JSON: {error}", 1
    except ValueError as error:
        text, status = f"{path}: {error}", 1
    sys.stdout.buffer.write(text.encode(errors="replace"))
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
