"""Seeded index expressions, for tests on the host and on a GPU."""

import random

WIDTHS = (1, 2, 4, 8, 16)
# Each instruction of shared memory, with the bytes of its element.
SHARED_ACCESSES = (
    *(("load", width) for width in WIDTHS),
    *(("store", width) for width in WIDTHS),
    *(("atomic", width) for width in WIDTHS[2:]),
    ("ldmatrix", 16),
    ("stmatrix", 16),
)


def lane_pattern(rng: random.Random) -> str:
    """Below 2048. Strides, tiles, swizzles, broadcasts, pairs of lanes and random places."""
    lane = rng.choice(
        ["lane"] * 4
        + [f"(lane&{rng.randrange(1, 32)})", f"(lane/{rng.choice([2, 3, 4, 8])})", "(lane&30)"]
        + ["(lane&29)", f"(lane<16?lane&30:lane&{rng.choice([29, 31])})", "(lane^lane>>2)"]
    )
    a, b = rng.randrange(1, 66), rng.choice([1, 2, 4, 8, 16, 32, 64])
    group, seed = rng.choice([2, 4, 8, 16]), rng.randrange(10**6)
    form = rng.choice(
        [
            f"{lane}*{rng.choice([a, b])}+{seed % 64}",
            f"{lane}%{group}*{b}+{lane}/{group}*{a}",
            f"{lane}*{b}^({lane}>>{seed % 4}&{group - 1})*{rng.choice([1, 2, 4])}",
            f"hash({lane}+{seed})%{rng.choice([2, 5, 16, 40, 128, 2048])}",
            f"hash({lane}+{seed})%{group}*{b}+hash({seed}-{lane})%{rng.choice([2, 4, 8])}",
        ]
    )
    return f"({form})%2048"


def lane_patterns(seed: str, count: int) -> list[str]:
    rng, patterns = random.Random(seed), {}
    while len(patterns) < count:
        patterns[lane_pattern(rng)] = None
    return list(patterns)


def any_expression(rng: random.Random, depth: int, names: tuple[str, ...]) -> str:
    """With every operator, and few brackets. It may divide by zero or overflow."""
    if depth == 0:
        return rng.choice([*names, str(rng.randrange(9)), str(rng.randrange(300)), "0x7fffffff"])
    a, b, c = (any_expression(rng, rng.randrange(depth), names) for _ in range(3))
    sign = rng.choice(
        [
            "+",
            "-",
            "*",
            "/",
            "%",
            "+",
            "-",
            "*",
            "/",
            "%",
            "<<",
            ">>",
            "&",
            "|",
            "^",
            "<",
            "<=",
            ">",
            ">=",
            "==",
            "!=",
            "&&",
            "||",
        ]
    )
    return rng.choice(
        [f"{a} {sign} {b}"] * 3
        + [f"({a} {sign} {b})"] * 3
        + [f"({a} ? {b} : {c})", f"{rng.choice('-~!+')} {a}", f"min({a}, {b})", f"max({a}, {b})"]
        + [f"hash({a})", f"({a}) % {rng.randrange(1, 1000)}", f"({a}) / {rng.randrange(1, 1000)}"]
    )
