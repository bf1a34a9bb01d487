"""No wrong kernel of trials.h wins, and each right one passes. The GPU may be real or the fake.

TRIAL_COUNTS has the numbers of elements to try.
"""

import csv
import io
import json
import os
import tempfile

from gpu_case import GpuCase, Row, main, run_bench

DIFFERS = "differ from the baseline's"
FAILURES = {
    "adds-wrong-factor": DIFFERS,
    "sums-a-quarter": DIFFERS,
    "overwrites": "The baseline reads this output too",
    "in-place": DIFFERS,
    "cleared-bins": DIFFERS,
    "tiny": "For results so small, the absolute tolerance is",
    "bfloat16": DIFFERS,
    "prepare-works": "were not written",
    "unjoined": "not on the stream that it is given",
    "unjoined-graph": "not on the stream that it is given",
    "unjoined-cold": "not on the stream that it is given",
    "forked": "not on the stream that it is given",
    "skips-minus-ones": DIFFERS,
    "second-output": "from the baseline's output 1",
    "past-the-end": "writes past the end",
    "before-the-start": "writes before the start",
    "scratch": DIFFERS,
    "mask": "For results so small",
    "axpy": DIFFERS,
    "on-the-host": "1 of .* the first, at 77, is 0",
}
DOUBTS = {
    "adds-too-little": "by less than the tolerance",
    "lax-hook": "hook passes one with nothing else",
    "counts-nothing": "leaves its output as `prepare` did",
    "nan": "mostly NaN or infinite",
    "infinite": "mostly NaN or infinite",
    "zeros": "all zero",
}
LESS_WHEN_REPEATED = ["tickets", "saves-its-result", "skips-what-is-there"]


class Trials(GpuCase):
    options = f"--set count={os.environ['TRIAL_COUNTS']} --counters off"

    @classmethod
    def setUpClass(cls) -> None:
        cls.csv = run_bench(*cls.options.split(), "--out", "-").stdout
        cls.rows = list(csv.DictReader(io.StringIO(cls.csv)))

    def of(self, trial: str, *variants: str) -> list[Row]:
        rows = [row for row in self.rows if row["experiment"] == f"trial/{trial}"]
        rows = [row for row in rows if row["variant"] in variants or not variants]
        self.assertTrue(rows)
        return rows

    def assert_verified(self, rows: list[Row]) -> None:
        for row in rows:
            self.assertEqual(row["status"], "ok", row["note"])
            self.assertNotRegex(row["flags"], "unverified|single")

    def test_a_wrong_kernel_fails_and_a_right_one_passes(self) -> None:
        for trial, reason in FAILURES.items():
            with self.subTest(trial):
                self.assert_verified(self.of(trial, "plain", "right"))
                for row in self.of(trial, "wrong"):
                    self.assertEqual((row["status"], row["value"]), ("failed", ""))
                    self.assertRegex(row["note"], reason)

    def test_a_match_that_proves_nothing_is_unverified(self) -> None:
        for trial, reason in DOUBTS.items():
            for row in self.of(trial):
                with self.subTest(trial):
                    self.assertIn("unverified", row["flags"])
                    self.assertIn(reason, row["note"])

    def test_a_hook_that_lets_nan_pass_is_trusted_only_where_there_is_none(self) -> None:
        self.assert_verified(self.of("lax-quarter", "plain", "right"))
        for row in self.of("lax-quarter", "wrong"):
            self.assertIn("unverified", row["flags"])

    def test_zeros_that_are_meant_are_verified(self) -> None:
        self.assert_verified(self.of("meant-zeros"))

    def test_an_output_that_all_leave_unwritten_fails_the_baseline(self) -> None:
        for row in self.of("all-write-a-quarter"):
            self.assertEqual(row["status"], "failed" if row["variant"] == "plain" else "skipped")
        row = self.of("all-write-a-quarter", "plain")[0]
        count = int(row["x"])
        self.assertIn(f"{3 * count} of {4 * count} bytes were not written", row["note"])

    def test_a_launch_that_does_less_when_repeated_is_timed_doing_it_all(self) -> None:
        for trial in LESS_WHEN_REPEATED:
            for plain, wrong in zip(self.of(trial, "plain"), self.of(trial, "wrong"), strict=True):
                with self.subTest(trial):
                    self.assertIn("single", plain["flags"])
                    self.assertIn("single", wrong["flags"])
                    self.assertGreater(float(wrong["time_us"]), 0.9 * float(plain["time_us"]))

    def test_a_lone_variant_is_unverified(self) -> None:
        (row, *_) = self.measure(f"{self.options} --experiment trial/in-place --variant plain")
        self.assertIn("unverified", row["flags"])
        self.assertIn("no other variant", row["note"])

    def test_the_answer_gives_the_reason(self) -> None:
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(self.csv)
            file.flush()
            report = json.loads(run_bench("report", "--json", file.name).stdout)
        answers = report["runs"][0]["answers"]
        for trial, reason in (FAILURES | DOUBTS).items():
            with self.subTest(trial):
                self.assertRegex(answers[f"trial/{trial}"], reason)
                self.assertNotRegex(answers[f"trial/{trial}"], "wrong is")


if __name__ == "__main__":
    main()
