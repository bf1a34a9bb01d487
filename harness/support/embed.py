"""Writes the C file with the `assets` of files.h, and the `recorded_experiments` of answer.c."""

import argparse
import csv
import io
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
    arguments = parser.parse_args()

    rows = [row for path in arguments.runs for row in read_rows(path)]
    assets = {path.name: path.read_text(encoding="utf-8") for path in arguments.files}
    assets["reference.csv"] = reference(rows)
    experiments: dict[tuple[str, str], list[dict[str, str]]] = {}
    for row in rows:
        experiments.setdefault((row["experiment"], row["revision"]), []).append(row)
    lines = [
        '#include "harness/support/files.h"',
        "#include <membench/experiment.h>",
        "const Asset assets[] = {",
        *(f'{{"{name}", {c_text(text)}}},' for name, text in assets.items()),
        "{0, 0}};",
        "const MbExperiment *const recorded_experiments[] = {",
        *map(descriptor, experiments.values()),
        "0};\n",
    ]
    arguments.output.write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
