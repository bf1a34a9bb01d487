"""The predicted cost of expressions, and the refusal of bad ones."""

import os
import random
import shlex
import subprocess
from itertools import groupby
from pathlib import Path

from bench_case import BENCH, main, read
from pattern_case import PatternCase
from random_patterns import any_expression

# Written by tests/gpu/test_patterns.py on an H100 80GB HBM3.
MEASURED = Path(__file__).with_name("h100_wavefronts.csv")


class Predictions(PatternCase):
    def test_the_model_gives_every_measured_wavefront(self) -> None:
        rows = read(MEASURED)
        self.assertGreaterEqual(len(rows), 2000)
        for (op, width), group in groupby(rows, lambda row: (row["op"], row["bytes"])):
            table = {row["index"]: float(row["timed"]) for row in group}
            predicted = self.predict(f"--op {op} --bytes {width} --threads 32", *table)
            self.assertEqual(
                dict(zip(table, (p["wavefronts"] for p in predicted), strict=True)), table
            )

    def test_the_ideal_of_a_wide_access_is_its_phases(self) -> None:
        costs = self.predict("--bytes 16", "lane", "lane/2", "lane*2")
        self.assertEqual([list(cost.values()) for cost in costs], [[4, 4], [2, 2], [8, 4]])

    def test_the_other_spaces(self) -> None:
        for options, index, expected in [
            ("--space global", "i", [4, 4, 1]),
            ("--space global", "i+1", [5, 4, 2]),
            ("--space global --bytes 16", "lane/8*16", [4, 2, 4]),
            ("--space global --count 33", "i*8", [16.5, 2.5, 4.5]),
            ("--space global --op atomic", "lane/8*16", [32, 4, 2]),
            ("--space texture", "i+1", [8, 4, 2]),
            ("--space texture --bytes 16", "lane%8", [16, 16, 1]),
            ("--space constant --bytes 1", "lane", [32, 1]),
            ("--space constant --bytes 16", "lane%2", [4, 2]),
        ]:
            with self.subTest(options=options, index=index):
                self.assertEqual(list(self.predict(options, index)[0].values()), expected)

    def test_the_cost_is_the_mean_over_warps_loops_and_blocks(self) -> None:
        costs = self.predict("--threads 64 --loop 2", "lane<<warp", "lane<<2*k", "lane<<block")
        self.assertEqual([cost["wavefronts"] for cost in costs], [1.5, 2.5, 3.75])

    def test_no_request_on_chip_is_overlooked_and_no_period_off_chip(self) -> None:
        (rare,) = self.predict("--threads 1024 --loop 64", "k==63?lane*32:lane")
        self.assertAlmostEqual(rare["wavefronts"], 1 + 31 / 64, places=4)
        costs = self.predict("--space global", "block%32<4?i*8:i", "block%64<4?i*8:i")
        self.assertEqual([cost["sectors"] for cost in costs], [7.5, 5.75])

    def test_a_cause_is_named_only_if_it_is_one(self) -> None:
        for options, index, saying, absent in [
            ("--op atomic", "lane%16*32+lane/16", "`bench tile`", "same word"),
            ("--op atomic", "lane/2", "same word", "`bench tile`"),
            ("--space global --bytes 1", "i+1", "starts inside a sector", "neighbouring"),
            ("--space global", "i+(lane==0)*1001", "times the sectors that it needs.", "inside"),
        ]:
            answer = self.ask(f"pattern {options}", index)["patterns"][0]["answer"]
            self.assertIn(saying, answer)
            self.assertNotIn(absent, answer)

    def test_the_usual_count_keeps_a_pattern_within_memory(self) -> None:
        for index, count in (("i", 2**26), ("i*1024", 2**20), ("hash(i)", 2**26)):
            self.assertEqual(
                self.ask("pattern --space global", index)["patterns"][0]["count"], count
            )

    def test_precedence_and_arithmetic_are_those_of_c(self) -> None:
        """The lanes share a word only if the expression has the value that C gives."""
        rng = random.Random(3)
        texts = [any_expression(rng, 4, ("11", "-5")) for _ in range(600)]
        texts = [text for text in texts if not any(x in text for x in ("hash", "<<", ">>", "0x"))]
        source = "#include <stdio.h>\n#define min(a, b) ((a) < (b) ? (a) : (b))\n"
        source += "#define max(a, b) ((a) > (b) ? (a) : (b))\nint main(void) {\n"
        sound = [t for t in texts if not self.is_refused(f"({t})*0")]
        source += "".join(f'printf("%d\\n", {text});\n' for text in sound) + "}\n"
        compiler = shlex.split(os.environ.get("CC", "cc"))
        subprocess.run([*compiler, "-w", self.save("c.c", source)], cwd=self.folder, check=True)
        values = subprocess.check_output([self.folder / "a.out"], text=True).split()
        checks = [
            f"(({text}) != {value})*lane*32" for text, value in zip(sound, values, strict=True)
        ]
        self.assertGreater(len(checks), 150)
        for check, cost in zip(checks, self.predict("--threads 32", *checks), strict=True):
            self.assertEqual(cost["wavefronts"], 1, check)

    def is_refused(self, text: str) -> bool:
        return ("/" in text or "%" in text) and bool(
            subprocess.run(
                [BENCH, "pattern", "--predict", text], capture_output=True, check=False
            ).returncode
        )

    def test_a_branch_that_is_not_taken_cannot_fail(self) -> None:
        self.assertEqual(
            len(self.predict("", "lane?32/lane:0", "lane&&64%lane", "!lane||1/lane")), 3
        )

    def test_each_fault_names_its_lane_and_cause(self) -> None:
        for arguments, *saying in [
            ("64/(lane-3)+64", "lane 3 of warp 0", "divides by zero"),
            ("40-tid", "lane 9 of warp 1", "negative: -1"),
            ("lane*0x4000000000000000%8", "lane 2 ", "overflows"),
            ("(1<<lane*3)%7", "lane 21 ", "overflows"),
            ("lane*2000", "lane 30 ", "does not fit", "227 KiB"),
            ("lane*529 --space constant", "lane 31 ", "64 KiB"),
            ("lane*4 --op ldmatrix --bytes 2", "lane 1 ", "misaligned"),
            ("9/(i-50000000)+9 --space global", "lane 0 of warp 4, i=50000000", "divides by zero"),
            ("i*i --space global --count 4Gi", "i=262144", "does not fit"),
        ]:
            with self.subTest(arguments):
                self.assert_refused(f"pattern {arguments}", *saying)

    def test_a_typing_error_is_shown_in_its_place(self) -> None:
        self.assertIn(
            "\n  lane ** 2\n        ^\n", self.bench("pattern", "lane ** 2", status=2).stderr
        )
        self.assert_refused("pattern 2*Lane", "column 3", "'lane'?", "warp, tid, block, i, k, min")
        self.assert_refused("pattern list(0)", "unknown name 'list'")
        for text in (
            "1.5",
            "09",
            "lane;",
            "min(1)",
            "(lane",
            "lane)",
            "9" * 20,
            "1?2",
            "1u",
            "++lane",
        ):
            self.assert_refused(f"pattern {text}", "at column")

    def test_the_limits(self) -> None:
        self.assertTrue(self.predict("", "(" * 32 + "lane" + ")" * 32, "1+" * 499 + "10"))
        self.assert_refused("pattern " + "(" * 33 + "lane" + ")" * 33, "limit is 32")
        self.assert_refused("pattern " + "~" * 900 + "1", "limit is 32")
        self.assert_refused("pattern " + "1|1^1&1<1+1*(" * 20 + "1" + ")" * 20, "64 values")
        self.assert_refused("pattern " + "1+" * 500 + "1", "limit is 1000")

    def test_what_does_not_exist_is_refused_in_words(self) -> None:
        for options, saying in [
            ("--space constant --op store", "read-only"),
            ("--space texture --op atomic", "read-only"),
            ("--space global --op ldmatrix", "shared memory only"),
            ("--op atomic --bytes 1", "no integer atomic of 1 byte"),
            ("--bytes 12 --op ldmatrix", "1, 2, 4, 8 or 16"),
            ("--space local", "shared, global, constant, texture"),
            ("--count 64", "--count is for global memory"),
            ("--threads 48", "multiple of 32"),
            ("--predict --out x.csv", "measures nothing"),
            ("--row 2", "needs --indices"),
        ]:
            self.assert_refused(f"pattern 0 {options}", saying)

    def test_a_bad_pattern_gets_a_remedy_and_a_picture(self) -> None:
        text = self.bench("pattern", "--predict", "lane*16", "lane").stdout
        self.assert_says(
            text, "a prediction", "Hopper", "16 lanes take turns in bank 0", "stride of 17"
        )
        self.assert_says(text, f"2{' .' * 15} 3{' .' * 15}", "and 12 more")
        self.assertEqual(text.count("Each row"), 1)


if __name__ == "__main__":
    main()
