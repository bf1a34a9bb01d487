#!/usr/bin/env python3
"""Rewrites the manual's answers, tables and charts from results/.

Usage: scripts/figures.py BENCH [--check]

With --check, it changes nothing, and fails if a page is out of date. A page asks for:

- an answer, by a quotation or a table's cell that ends in a link named after the experiment;
- a command's output, by a console block that starts with `$ bench report` or `$ bench map`;
- a chart, by a link to charts/NAME.svg;
- a table, by the comment before it. A cell is the best value among the rows that pass the filters
  of its table, column and row. With `errors`, it also has that row's largest error.

    <!-- table experiment=global/pitch x=8191
    column Row copy: access=copy
    row Packed: variant=linear,linear-tuned
    -->
"""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", ROOT / "docs/answers.md"]
RUNS = ["results/h200.csv", "results/h100.csv"]  # the first gives the figures
CHARTS = ROOT / "docs/charts"

ANSWER = re.compile(r"(^> |\| )[^|\n]*\(\[`([\w/-]+)`\]\([^)]*\)\)", re.MULTILINE)
CONSOLE = re.compile(r"(```console\n\$ bench ((?:report|map) .*)\n)(?:.*\n)*?```")
TABLE = re.compile(r"(<!-- table (.*)\n((?:(?:column|row) .*\n)+)-->\n)(?:\|.*\n)*")

Row = dict[str, str]


def run_bench(*arguments: str) -> str:
    command = [str(Path(sys.argv[1]).resolve()), *arguments]
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def read_rows() -> list[Row]:
    with (ROOT / RUNS[0]).open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["status"] == "ok"]
    return [row | dict(pair.split("=") for pair in row["params"].split()) for row in rows]


def passes(row: Row, condition: str) -> bool:
    name, values = condition.split("=")
    return row.get(name, "") in values.split(",")


def format_cell(rows: list[Row], filters: list[str]) -> str:
    found = [row for row in rows if all(passes(row, f) for f in filters if f != "errors")]
    if not found:
        return ""
    choose = max if found[0]["better"] == "higher" else min
    best = choose(found, key=lambda row: float(row["value"]))
    value = float(best["value"])
    text = f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"
    return f"{text} ({float(best['max_error']):.1g})" if "errors" in filters else text


def format_table(match: re.Match[str], rows: list[Row]) -> str:
    parts: dict[str, dict[str, list[str]]] = {"column": {}, "row": {}}
    for kind, label, filters in re.findall(r"(\w+) (.*): (.*)", match[3]):
        parts[kind][label] = filters.split()
    lines = [["", *parts["column"]], ["---", *["---:"] * len(parts["column"])]]
    for label, own in parts["row"].items():
        cells = [format_cell(rows, match[2].split() + own + c) for c in parts["column"].values()]
        if not any(cells):
            sys.exit(f"{RUNS[0]} has no case for the row '{label}' of the table '{match[2]}'")
        lines.append([label, *cells])
    return match[1] + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def format_answers() -> dict[str, str]:
    (run,) = json.loads(run_bench("report", "--json", RUNS[0]))["runs"]
    texts = {}
    for name, text in run["answers"].items():
        found = run["experiments"][name]
        if "advice_verdict" in found:
            verdict = found["advice_verdict"].replace("-", " ")
            text += f' *"{found["advice"].rstrip(".")}"*: **{verdict}**.'
        texts[name] = re.sub(r"\b__\w+", r"`\g<0>`", re.sub(r"(?<=\d) us\b", " µs", text))
    return texts


def link_to_kernels(name: str, page: Path) -> str:
    kernels = ROOT / f"kernels/{name}.cu"
    target = kernels if kernels.exists() else kernels.with_suffix(".c")
    return f"([`{name}`]({os.path.relpath(target, page.parent)}))"


def rewrite(page: Path, rows: list[Row], answers: dict[str, str]) -> str:
    text = page.read_text(encoding="utf-8")
    text = ANSWER.sub(lambda m: f"{m[1]}{answers[m[2]]} {link_to_kernels(m[2], page)}", text)
    text = CONSOLE.sub(lambda m: f"{m[1]}{run_bench(*m[2].split()).rstrip()}\n```", text)
    return TABLE.sub(lambda m: format_table(m, rows), text)


def draw_charts(names: set[str]) -> None:
    shutil.rmtree(CHARTS, ignore_errors=True)
    CHARTS.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        run_bench("report", *RUNS, "--out", folder)
        for name in names:
            shutil.copy(Path(folder) / name, CHARTS)


def main() -> None:
    rows, answers = read_rows(), format_answers()
    texts = {page: rewrite(page, rows, answers) for page in PAGES}
    stale = [page.name for page, text in texts.items() if text != page.read_text(encoding="utf-8")]
    if "--check" not in sys.argv:
        for page, text in texts.items():
            page.write_text(text, encoding="utf-8")
        draw_charts(set(re.findall(r"charts/([\w-]+\.svg)", "".join(texts.values()))))
    elif stale:
        sys.exit(f"Out of date: {', '.join(stale)}. Run `meson compile -C build plots`.")


if __name__ == "__main__":
    main()
