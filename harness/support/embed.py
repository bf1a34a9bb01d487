"""Writes the C file with the `assets` of files.h, and the `recorded_experiments` of answer.c."""

import argparse
import csv
import io
import json
from functools import partial
from pathlib import Path

# What `bench check --reference` needs.
REFERENCE_COLUMNS = (
    "format,run,gpu,experiment,variant,x_name,x,params,value,unit,status,role,flags,level,revision,"
    "quantity,better,ecc,sm_count,memory_bytes,dram_peak_gbs,pcie_generation,pcie_width"
)


def c_text(text: str) -> str:
    """An array, since C11 promises only 4095 characters to a string literal."""
    numbers = "".join(f"{byte}," for byte in text.encode())
    return f"(const char *)(const unsigned char[]){{{numbers}0}}"


def included(number: int, path: Path) -> str:
    """The assembler reads a large file far faster than the compiler reads its array."""
    quoted = partial(json.dumps, ensure_ascii=False)
    code = f".pushsection .rodata; file{number}: .incbin {quoted(str(path.resolve()))}; .byte 0"
    declaration = f'extern const char file{number}[] __attribute__((visibility("hidden")));'
    return f"__asm__({quoted(code + '; .popsection')}); {declaration}"


def read_rows(path: Path) -> "list[dict[str, str]]":
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def reference(rows: "list[dict[str, str]]") -> str:
    out = io.StringIO()
    writer = csv.DictWriter(out, REFERENCE_COLUMNS.split(","), extrasaction="ignore")
    writer.writeheader()
    writer.writerows(row for row in rows if row["status"] == "ok")
    return out.getvalue()


def unquoted(cell: str) -> str:
    """A result file has a quote before text that a spreadsheet would run."""
    return cell[1:] if cell.startswith("'") else cell


def descriptor(rows: "list[dict[str, str]]") -> str:
    first = rows[0]
    variants = dict.fromkeys(row["variant"] for row in rows)
    names = "".join(f"{{.name = {c_text(name)}}}," for name in variants)
    wording = "".join(
        f".{name} = {c_text(unquoted(first[name]))}," for name in ("analysis", "advice", "chart")
    )
    return (
        f"&(const MbExperiment){{.name = {c_text(first['experiment'])},"
        f".revision = {first['revision']},{wording}"
        f".axes = {{&(const MbAxis){{.name = {c_text(first['x_name'])}}}, 1}},"
        f".variants = {{(const MbVariant[]){{{names}}}, {len(variants)}}}}},"
    )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("output", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--runs", type=Path, nargs="+", required=True)
    parser.add_argument("--kernels", type=Path, required=True)
    arguments = parser.parse_args()

    rows = [row for path in arguments.runs for row in read_rows(path)]
    files = {path.name: path for path in arguments.files}
    files.update((f"recorded/{path.name}", path) for path in arguments.runs)
    sources = {
        f"kernels/{path.relative_to(arguments.kernels)}": path
        for path in sorted(arguments.kernels.glob("*/*.c*"))
    }
    files.update((name, path) for name, path in sources.items() if path.suffix != ".c")
    # Of a descriptor, only that it exists is of use.
    texts = {name: "" for name in sources if name not in files}
    texts["reference.csv"] = reference(rows)
    paths = (str(path).replace(" ", "\\ ") for path in sources.values())
    Path(f"{arguments.output}.d").write_text(f"{arguments.output}: {' '.join(paths)}\n")
    experiments: dict[tuple[str, str], list[dict[str, str]]] = {}
    for row in rows:
        experiments.setdefault((row["experiment"], row["revision"]), []).append(row)
    lines = [
        '#include "harness/support/files.h"',
        "#include <membench/experiment.h>",
        *(included(number, path) for number, path in enumerate(files.values())),
        "const Asset assets[] = {",
        *(f'{{"{name}", file{number}}},' for number, name in enumerate(files)),
        *(f'{{"{name}", {c_text(text)}}},' for name, text in texts.items()),
        "{0, 0}};",
        "const MbExperiment *const recorded_experiments[] = {",
        *map(descriptor, experiments.values()),
        "0};\n",
    ]
    arguments.output.write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
