"""Made-up result rows, shaped like a real run's, for the tests of report, compare and check."""

import csv
import io
import math
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

Row = dict[str, str]

ROOT = Path(__file__).resolve().parents[2]
KI, MI = 2**10, 2**20
DRAM_PEAK = 3000


def column_names() -> list[str]:
    source = (ROOT / "harness/results/columns.h").read_text()
    return re.findall(r"^ +(?:TEXT|NUMBER)\((\w+)\)", source, re.MULTILINE)


COLUMNS = sorted(column_names(), key=lambda name: name != "format")


def level_of(size: float) -> str:
    bounds = [(128 * KI, "L1"), (512 * KI, "L1+L2"), (32 * MI, "L2"), (64 * MI, "L2+DRAM")]
    return next((level for bound, level in bounds if size <= bound), "DRAM")


def latency(_variant: str, size: float, _params: str) -> dict[str, object]:
    level = level_of(size)
    cycles = {"L1": 30, "L1+L2": 150, "L2": 250, "L2+DRAM": 600, "DRAM": 700}[level]
    return {"value": 500 if level == "L2" and size > 12 * MI else cycles, "level": level}


def bandwidth(variant: str, size: float, _params: str) -> dict[str, object]:
    level = level_of(size)
    rate = {"L1": 30000, "L1+L2": 15000, "L2": 8000, "L2+DRAM": 4000, "DRAM": 2850}[level]
    rate *= 1 if variant == "wide" else 0.8
    limit = {"L1": 32000, "DRAM": DRAM_PEAK}.get(level)
    return {"value": rate, "level": level, "peak_pct": 100 * rate / limit if limit else ""}


def search(variant: str, keys: float, params: str) -> dict[str, object]:
    if variant == "constant" and keys > 16000:
        return {"status": "skipped", "note": "the table does not fit constant memory"}
    factors = {"tree": 2, "indexed": 1.5 if "clustered" in params else 4, "gather": 5}
    row: dict[str, object] = {"value": 1600 / keys ** (1 / 3) * factors.get(variant, 1)}
    row |= {"why_name": "sectors per lookup", "why": 12 / factors.get(variant, 1)}
    if variant in ("tree", "indexed"):
        row |= {"index_bytes": keys, "build_us": 90, "about": f"the {variant} layout"}
    return row


def sine(variant: str, magnitude: float, _params: str) -> dict[str, object]:
    if variant == "fast":
        return {"value": 3000, "max_error": 1e-7 * magnitude, "local_bytes": 0, "registers": 16}
    rate = 1000 if magnitude <= 105615 else 120
    return {"value": rate, "max_error": 8e-8, "local_bytes": 32, "registers": 24}


def iterate(variant: str, elements: float, _params: str) -> dict[str, object]:
    row: dict[str, object] = {"value": {"launch": 4, "graph": 1.3, "resident": 0.1}[variant]}
    row["value"] += elements / 1e6
    row |= {"flags": "host-bound"} if variant == "launch" else {}
    return row | ({"versus": "graph", "about": "fewer exchanges"} if variant == "resident" else {})


def banks(variant: str, stride: float, _params: str) -> dict[str, object]:
    ways = max(1, math.gcd(int(stride), 32) // (2 if variant == "8-byte" else 1))
    return {"value": 30000 / ways, "level": "shared", "peak_pct": 3e6 / 32000 / ways}


@dataclass
class Experiment:
    name: str
    x_name: str
    unit: str
    xs: list[float]
    variants: list[str]  # "name" or "name:role"; the first is the baseline
    model: Callable[[str, float, str], dict[str, object]]
    params: list[str] = field(default_factory=lambda: [""])
    space: str = ""

    def cases(self) -> Iterator[dict[str, object]]:
        for params in self.params:
            for x in [10**6] if "sorted" in params else self.xs:
                for number, entry in enumerate(self.variants):
                    variant, _, role = entry.partition(":")
                    yield {
                        "experiment": self.name,
                        "question": f"What does {self.name} show?",
                        "variant": variant,
                        "role": role or ("candidate" if number else "baseline"),
                        "x_name": self.x_name,
                        "x": x,
                        "params": params,
                        "unit": self.unit,
                        "space": self.space,
                        "status": "ok",
                    } | self.model(variant, x, params)


SIZES = [2**power for power in range(12, 31)]
EXPERIMENTS = [
    Experiment("made/latency", "bytes", "cycles", SIZES, ["chase"], latency, space="global"),
    Experiment("made/read", "bytes", "GB/s", SIZES, ["narrow", "wide"], bandwidth, space="global"),
    Experiment(
        "made/search",
        "keys",
        "G/s",
        [1000, 8000, 10**6, 8 * 10**6, 2**27],
        ["global", "ldg", "constant", "tree", "indexed", "gather:reference"],
        search,
        [f"{params} queries=1000" for params in ("dist=log", "dist=clustered", "dist=sorted")],
    ),
    Experiment(
        "made/sine", "magnitude", "G/s", [3.14, 1e3, 1e5, 106e3, 1e6], ["exact", "fast"], sine
    ),
    Experiment(
        "made/iterate", "elements", "us", SIZES[:12:2], ["launch", "graph", "resident"], iterate
    ),
    Experiment(
        "made/banks", "stride", "GB/s", [*range(1, 34)], ["4-byte", "8-byte"], banks, space="shared"
    ),
    Experiment(
        "made/hazards",
        "elements",
        "%",
        SIZES[:3],
        ["synced", "racy:undefined", "lucky:undefined"],
        lambda variant, _x, _params: {"value": 17 if variant == "racy" else 0},
    ),
]


def as_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else f"{cell:.6g}"
    return str(cell)


def make_run(card: int = 0, noise: float = 0, **overrides: object) -> list[Row]:
    """One run. `noise` is the standard deviation of each figure, as a share of it."""
    generator = random.Random(card)
    machine = {
        "format": 1,
        "run": f"run{card}",
        "label": f"card{card}",
        "gpu": "Made-up GPU",
        "uuid": f"GPU-{card:04}",
        "host": f"node{card // 4}",
        "revision": 1,
        "work_name": "lookups",
        "l2_bytes": 50 * MI,
        "dram_peak_gbs": DRAM_PEAK,
        "clock_mhz": 2000,
        "pcie_width": 16,
        "driver": "580.1.2",
        "started": "2026-01-01T00:00:00Z",
    }
    rows = []
    for experiment in EXPERIMENTS:
        for case in experiment.cases():
            if "value" in case:
                value = case["value"] * generator.gauss(1, noise)
                case |= {"value": value, "low": value * 0.997, "high": value * 1.003}
                case |= {"evidence": "confirmed", "expected": "loads", "load_requests": 1000}
            rows.append(
                {name: as_text(cell) for name, cell in (machine | case | overrides).items()}
            )
    return rows


def slow_down(rows: list[Row], factor: float, **where: str) -> list[Row]:
    """The rows, with those that match `where` taking `factor` times as long."""

    def slowed(row: Row) -> Row:
        if row["status"] != "ok" or any(row.get(name) != cell for name, cell in where.items()):
            return row
        scale = 1 / factor if "/s" in row["unit"] or row.get("better") == "higher" else factor
        names = [name for name in ("value", "low", "high", "peak_pct") if row.get(name)]
        return row | {name: as_text(float(row[name]) * scale) for name in names}

    return [slowed(row) for row in rows]


def as_csv(rows: list[Row], columns: list[str] = COLUMNS, **dialect: object) -> str:
    text = io.StringIO()
    writer = csv.writer(text, **({"lineterminator": "\n"} | dialect))
    writer.writerow(columns)
    writer.writerows([row.get(name, "") for name in columns] for row in rows)
    return text.getvalue()
