"""What an access pattern costs, and the best layout of a tile: `bench pattern` and `bench tile`."""

import json
import operator
import os
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from membench._meter import Error

File = str | os.PathLike[str]
_BAD_INPUT = 2


@dataclass(repr=False)
class Pattern:
    """The keys of `predicted` and `measured` are those of docs/json.md."""

    index: str
    predicted: dict[str, float]
    measured: dict[str, Any] | None  # None without a GPU
    answer: str
    details: list[str]

    def __repr__(self) -> str:
        source = "" if self.measured else " (predicted)"
        return "\n  ".join([f"{self.index}{source}: {self.answer}", *self.details])


@dataclass
class Layout:
    index: str  # of `row` and `col`, in elements; valid in C and in Python
    cute: str | None
    bytes: int
    conflict_free: bool
    wavefronts: list[float]  # per request, for each access
    measured_wavefronts: list[float] | None


@dataclass(repr=False)
class Tile:
    layouts: list[Layout]  # the best first
    answer: str
    details: list[str]

    def __repr__(self) -> str:
        best = self.layouts[0]
        source = "" if best.measured_wavefronts else " (predicted)"
        index = best.index + (f", or {best.cute} in CuTe" if best.cute else "")
        return "\n  ".join([self.answer + source, index, *self.details])


def _ask(command: str, words: Iterable[str], options: dict[str, object], *more: str) -> Any:  # noqa: ANN401
    """Leaves no result file, unless `out` names one."""
    with tempfile.TemporaryDirectory() as folder:
        if not options["predict"] and options["out"] is None:
            options["out"] = f"{folder}/"
        flags = [
            f"--{name}" if value is True else f"--{name}={value}"
            for name, value in options.items()
            if value is not None and value is not False
        ]
        bench = Path(__file__).with_name("bench")
        result = subprocess.run(
            [bench, command, "--json", *flags, *more, "--", *words],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    if result.returncode:
        cause = result.stderr[result.stderr.find("bench: ") :].removeprefix("bench: ").rstrip()
        raise (ValueError if result.returncode == _BAD_INPUT else Error)(cause)
    return json.loads(result.stdout)


def pattern(
    *expressions: str,
    indices: File | Iterable[int] | None = None,
    spatter: File | None = None,
    space: str | None = None,
    op: str | None = None,
    bytes: int | None = None,
    count: int | None = None,
    threads: int | None = None,
    loop: int | None = None,
    row: int | None = None,
    predict: bool = False,
    device: int | str | None = None,
    out: File | None = None,
) -> list[Pattern]:
    """The cost of each pattern, which is measured too if there is a GPU.

    The options are those of `bench pattern`. `indices` is a file, or a list or array of one
    dimension. It gives two patterns: as it is, and sorted.
    """
    options: dict[str, object] = {"space": space, "op": op, "bytes": bytes, "count": count}
    options |= {"threads": threads, "loop": loop, "row": row, "spatter": spatter}
    options |= {"predict": predict, "device": device, "out": out, "indices": indices}
    with tempfile.TemporaryDirectory() as folder:
        if indices is not None and not isinstance(indices, str | os.PathLike):
            numbers = indices.tolist() if hasattr(indices, "tolist") else indices
            path = options["indices"] = Path(folder, "indices")
            path.write_text("".join(f"{operator.index(number)}\n" for number in numbers))
        answer = _ask("pattern", expressions, options)
    found = [
        Pattern(
            p["index"].removeprefix(f"{folder}/"),
            p["predicted"],
            p.get("measured"),
            p["answer"],
            p["details"],
        )
        for p in answer["patterns"]
    ]
    if "sorting" in answer:
        found[0].details.append(answer["sorting"])
    return found


def tile(
    shape: str | tuple[int, int],
    accesses: Sequence[str],
    *,
    bytes: int = 4,
    threads: int | None = None,
    loop: int | None = None,
    predict: bool = False,
    device: int | str | None = None,
    out: File | None = None,
) -> Tile:
    """The best layouts of a shared tile. Each access is "OP:BYTES:ROW,COLUMN"."""
    options: dict[str, object] = {"bytes": bytes, "threads": threads, "loop": loop}
    options |= {"predict": predict, "device": device, "out": out}
    size = shape if isinstance(shape, str) else "x".join(map(str, shape))
    texts = [accesses] if isinstance(accesses, str) else accesses
    answer = _ask("tile", [size], options, *(f"--access={text}" for text in texts))
    layouts = [
        Layout(**{field.name: layout.get(field.name) for field in fields(Layout)})
        for layout in answer["layouts"]
    ]
    return Tile(layouts, answer["answer"], answer["details"])
