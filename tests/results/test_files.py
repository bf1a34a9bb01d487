"""Files that come back from spreadsheets give the clean file's result, or name line and cause."""

import contextlib
import csv
import re
import subprocess

from bench_case import BENCH, BenchCase, main
from synthetic import COLUMNS, Row, as_csv, make_run

RUN = make_run(noise=0.01)
CLEAN = as_csv(RUN)
HEADER, BODY = CLEAN.split("\n", 1)


def with_decimal_commas(row: Row) -> Row:
    return {name: re.sub(r"^(\d+)\.([\de-]+)$", r"\1,\2", cell) for name, cell in row.items()}


GERMAN = as_csv([with_decimal_commas(row) for row in RUN], delimiter=";", lineterminator="\r\n")
TAIL = as_csv(RUN[50:], COLUMNS[::-1], delimiter="\t")

SAME_RESULT = {
    "semicolons and decimal commas": GERMAN,
    "decimal commas, but points before exponents": GERMAN.replace("3,14e-07", "3.14e-07"),
    "tabs": as_csv(RUN, delimiter="\t"),
    "byte order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "all quoted": as_csv(RUN, quoting=csv.QUOTE_ALL),
    "reordered and unknown columns": as_csv(RUN, ["remark", *COLUMNS[::-1]]),
    "re-cased header": HEADER.title().replace("_", " ") + "\n" + BODY,
    "blank rows": "\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "title": "Results, as of Monday\n\n" + GERMAN,
    "no final line end": CLEAN.rstrip(),
    "joined, each saved its own way": as_csv(RUN[:50]) + "\ufeffPart two\n" + TAIL,
    "joined with itself": CLEAN + CLEAN,
    "params in another order": CLEAN.replace("dist=log queries=1000", "queries=1000 dist=log", 7),
}


def with_third_line(**cells: str) -> str:
    return as_csv([RUN[0], RUN[1] | cells, *RUN[2:]])


REFUSED = [
    ("", ":1: the file ends before its first row"),
    (HEADER + "\n", ":1: the file ends before its first row"),
    (BODY, ":1: expected a header"),
    (CLEAN.encode("utf-16"), ":1: this is not UTF-8"),
    (with_third_line(label="é").encode("latin-1"), ":3: label is not UTF-8"),
    (with_third_line(format="2"), ":3: format 2 is newer"),
    (with_third_line(value="fast"), ":3: value is 'fast'"),
    (with_third_line(value="1e999"), ":3: value is '1e999'"),
    (
        with_third_line(value="3,229"),
        ":3: value is '3,229', which mixes commas and points: line 2 has '.'",
    ),
    (with_third_line(value=""), ":3: status is ok, but value is empty"),
    (with_third_line(status="fine"), ":3: status is 'fine'"),
    (with_third_line(quantity="rate", better="Higher"), ":3: better is 'Higher'"),
    (with_third_line(quantity="rate"), ":3: better is ''"),
    (with_third_line(quantity="rate.", better="higher"), ":3: quantity is 'rate.'"),
    (with_third_line(role="Reference"), ":3: role is 'Reference'"),
    (with_third_line(evidence="REFUTED"), ":3: evidence is 'REFUTED'"),
    (with_third_line(x=RUN[0]["x"]), ":3: made/latency, chase at 4 KiB is also on line 2"),
    (with_third_line(note="x" * 70000), ":3: the line is longer than 64 KiB"),
    (as_csv(RUN[:1]) + "1,run0,ca", ":3: the line has 3 columns"),
    (as_csv(RUN[:1]) + "1,run0\n" + CLEAN, ":3: the line has 2 columns"),
    (as_csv(RUN[:1]) + '1,"run0', ":3: a quote is never closed"),
    (
        as_csv(RUN, [name for name in COLUMNS if name != "unit"]),
        ":2: its header has no column 'unit'",
    ),
    (as_csv(RUN, [*COLUMNS, "value"]), ":2: its header has the column 'value' twice"),
]


class Files(BenchCase):
    def test_other_spellings_give_the_same_result(self) -> None:
        expected = self.bench("report", "--text", self.save("a.csv", CLEAN)).stdout
        for name, text in SAME_RESULT.items():
            with self.subTest(name):
                result = self.bench("report", "--text", self.save("a.csv", text))
                self.assertEqual((result.stdout, result.stderr), (expected, ""))

    def test_bad_files_are_refused_with_line_and_cause(self) -> None:
        for text, message in REFUSED:
            with self.subTest(message):
                result = self.bench("report", self.save("a.csv", text), "--out", "out", status=2)
                self.assertIn("a.csv" + message, result.stderr)
                self.assertFalse((self.folder / "out").exists())

    def test_an_exact_x_from_r_draws_no_warning(self) -> None:
        exact = self.save("b.csv", CLEAN.replace(",134217728,", ",2e+06,"))
        self.assertEqual(self.bench("compare", exact, exact).stderr, "")

    def test_a_rounded_x_is_pointed_out(self) -> None:
        rounded = self.save("b.csv", CLEAN.replace(",134217728,", ",1.34E+08,"))
        result = self.bench("compare", self.save("a.csv", CLEAN), rounded)
        self.assertRegex(result.stderr, r"b\.csv:\d+: x is 1\.34E\+08, which a spreadsheet")

    def test_unreadable_and_oversized_files_are_named(self) -> None:
        self.assertIn(
            "absent.csv: No such file", self.bench("check", "absent.csv", status=2).stderr
        )
        self.assertIn("Is a directory", self.bench("check", ".", status=2).stderr)
        with (self.folder / "huge.csv").open("wb") as huge:
            huge.truncate(2**30)
        self.assertIn("larger than 512 MiB", self.bench("check", "huge.csv", status=2).stderr)

    def feed_endlessly(self, command: str, opening: str, repeated: str) -> tuple[str, int]:
        """Returns the refusal, and how many bytes were taken before it."""
        with subprocess.Popen(
            [BENCH, *command.split(), "/dev/stdin"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            bufsize=0,
        ) as process:
            chunk = (repeated * (1 + 2**16 // len(repeated))).encode()
            taken = process.stdin.write(opening.encode())
            with contextlib.suppress(BrokenPipeError):
                while taken < 2**30:
                    taken += process.stdin.write(chunk)
            message = process.communicate()[1].decode()
        self.assertEqual(process.returncode, 2, message)
        return message, taken

    def test_an_endless_pipe_is_refused_as_soon_as_it_shows_a_fault(self) -> None:
        for opening, repeated, cause, most_mib in [
            ("", "1.5\n", ":1: expected a header", 1),
            ("", "\0", ":1: this is not UTF-8", 1),
            ("", "word", ":1: the line is longer than 64 KiB", 1),
            (CLEAN, "word\n", "the line has 1 column", 1),
            (CLEAN + '"', "\n", "a quote is never closed", 1),
            ("", "\n", "more than 2000000 lines", 3),
            (CLEAN, "\r", "more than 2000000 lines", 3),
            ("", HEADER + "\n", "more than 4096 headers", 8),
        ]:
            for command in ("report --text", "check", "compare", "map"):
                with self.subTest(command=command, cause=cause):
                    message, taken = self.feed_endlessly(command, opening, repeated)
                    self.assertIn(cause, message)
                    self.assertLess(taken, most_mib * 2**20)

    def test_endless_rows_are_refused_at_the_limit_of_a_file(self) -> None:
        row = as_csv([RUN[0] | {"question": "?" * 60000}]).split("\n", 1)[1]
        message, taken = self.feed_endlessly("check", HEADER + "\n", row)
        self.assertIn("larger than 512 MiB", message)
        self.assertLess(taken, 513 * 2**20)

    def test_long_lines_and_headers_are_read_wherever_they_lie_in_a_large_file(self) -> None:
        parts = [
            "\ufeff" + "title " * (97 * i) + "\r\n" + as_csv([row | {"uuid": "u" * 60000}])
            for i, row in enumerate(RUN[:100])
        ]
        clean = self.bench("report", "--text", self.save("a.csv", RUN[:100]))
        joined = self.bench("report", "--text", self.save("a.csv", "".join(parts)))
        self.assertEqual(joined.stdout, clean.stdout)

    def test_equal_labels_are_told_apart(self) -> None:
        paths = [self.save(path, CLEAN) for path in ("a.csv", "old/b.csv", "new/b.csv")]
        text = self.bench("report", "--text", *paths).stdout
        self.assert_says(text, "card0 (a.csv)", "card0 (old/b.csv)", "card0 (new/b.csv)")

    def test_bad_usage_exits_2_with_the_cause(self) -> None:
        self.save("a.csv", CLEAN)
        for command, message in {
            "report a.csv --png": "need --out DIR",
            "report a.csv --out": "--out needs a value",
            "report a.csv --tilte x": "Did you mean '--title'?",
            "report a.csv --png=1": "--png takes no value",
            "report a.csv --t": "Choose from: --title, --text",
            "report a.csv --out -": "need --out DIR",
            "check": "no result file",
            "check a.csv --expect 1.5": "--expect takes",
            "compare a.csv": "needs two runs",
            "compare a.csv a.csv --threshold nan": "--threshold takes",
        }.items():
            with self.subTest(command):
                self.assertIn(message, self.bench(*command.split(), status=2).stderr)

    def test_without_gnuplot_the_page_is_written_and_the_lack_named(self) -> None:
        self.save("a.csv", CLEAN)
        result = self.bench("report", "a.csv", "--out", "out", status=1, env={"PATH": "."})
        self.assertIn("gnuplot is not installed", result.stderr)
        self.assertIn("is fastest", (self.folder / "out/index.html").read_text())


main()
