"""Comparisons as a result file."""

import csv
import math
import os
import re
import secrets
import shutil
from collections.abc import Iterable
from datetime import datetime, timezone
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from membench.comparison import Comparison, Entry

_NEEDED_COLUMNS = {"run", "experiment", "variant", "value", "unit", "status"}


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts so. The reader takes the quote off."""
    if isinstance(value, str):
        text = " ".join(value.split())
        return "'" + text if text.startswith(("=", "+", "-", "@", "'")) else text
    return "" if value is None or (isinstance(value, float) and math.isnan(value)) else value


def _row(comparison: "Comparison", variant: str, entry: "Entry") -> dict[str, object]:
    gpu = comparison.gpu
    flags = [flag for flag in entry.flags if flag != "unjoined"]
    return {
        "gpu": gpu.name.decode(),
        "label": gpu.name.decode().removeprefix("NVIDIA ").split()[0],
        "variant": variant,
        "role": "baseline" if variant == next(iter(comparison)) else "candidate",
        "x_name": "bytes",
        "x_unit": "bytes",
        "x": round(comparison.size_bytes),
        "params": f"caches={entry.caches}",
        "value": entry.us,
        "low": entry.low_us,
        "high": entry.high_us,
        "unit": "us",
        "quantity": "time",
        "better": "lower",
        "value_label": "time per call",
        "status": "failed" if entry.correct is False else "ok",
        "flags": " ".join(flags + (["unverified"] if entry.correct is None else [])),
        "note": entry.reason,
        "samples": entry.samples or None,
        "time_us": entry.us,
        "figures": f"floor_us={entry.floor_us:.6g}" if entry.floor_us else "",
        "compute_capability": f"sm_{gpu.sm_version}",
        "sm_count": gpu.sm_count,
        "l2_bytes": gpu.l2_bytes,
        "memory_bytes": gpu.memory_bytes,
        "dram_peak_gbs": gpu.dram_peak_gbs,
    }


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _keep_earlier(path: Path) -> None:
    """As `bench --out` does: only results are replaced, and they stay as FILE~."""
    if not _has_content(path):
        return
    backup = path.with_name(path.name + "~")
    for file in filter(_has_content, (path, backup)):
        with file.open(encoding="utf-8-sig", errors="replace") as text:
            if not set(re.findall(r"\w+", text.readline(65536))) >= _NEEDED_COLUMNS:
                raise FileExistsError(f"{file} is no result file. Choose another name")
    shutil.copy2(path, backup)


def save(
    path: str | os.PathLike[str], comparisons: "Iterable[Comparison]", name: str = "comparison"
) -> None:
    """Writes rows for `membench report`. Comparisons of several sizes make a curve."""
    if not re.fullmatch(r"[\w.+-]{1,31}", name, re.ASCII):
        raise ValueError(f"name must be 1 to 31 letters, digits or any of _.+-, not {name!r}")
    run = {
        "format": 1,
        "run": secrets.token_hex(4),
        "started": datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "suite": "python",
        "experiment": f"python/{name}",
        "question": "Which callable is fastest?",
        "revision": 1,
    }
    rows = [run | _row(c, variant, c[variant]) for c in comparisons for variant in c]
    if not rows or len({(row["variant"], row["x"], row["params"]) for row in rows}) < len(rows):
        raise ValueError("it takes one or more comparisons, which differ in bytes or caches")
    _keep_earlier(Path(path))
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(rows[0])
        writer.writerows([_cell(value) for value in row.values()] for row in rows)
