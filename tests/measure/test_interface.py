"""A user's own experiments (user_experiments.c), from their descriptors to their answers."""

import json
import shutil

from bench_case import main
from fake_case import FakeCase

PAIR = "--experiment own/pair --set layout=2D"
HITS = "--experiment own/hits"


class Declarations(FakeCase):
    def test_a_row_carries_what_was_declared_and_set(self) -> None:
        row = self.measure(PAIR).row(variant="tuned")
        expected = {
            "x": "1",
            "x_text": "2d",
            "x_label": "layout of the array",
            "quantity": "bandwidth",
            "better": "higher",
            "level": "my cache",
            "figures": "table_bytes=4096 fake__sectors.sum=31250",
        }
        self.assertEqual({name: row[name] for name in expected}, expected)

    def test_the_run_and_a_report_of_its_file_say_the_same(self) -> None:
        run = self.measure("--experiment own/pair")
        self.assertEqual(
            run.stdout.splitlines()[1:4],
            [
                "own/pair: Is mine faster?",
                "  tuned is 2.0 times as fast as plain: 2.00 against 1.00 GB/s at layout of the"
                " array 2d.",
                "  * It moved 31250 sectors of 4 KiB.",
            ],
        )
        report = self.bench("report", "--text", "out.csv").stdout
        self.assertEqual(report.split()[3:], run.stdout.split())

    def test_without_expectations_the_traffic_is_shown(self) -> None:
        self.assert_says(
            self.measure(PAIR).stdout, "Counted in one launch", "tuned 977 KiB 0 B 0.05% 977 KiB 0%"
        )
        self.assertNotIn("Counted", self.measure(f"{PAIR} --counters off").stdout)

    def test_the_interval_covers_every_placement_and_the_worst_is_counted(self) -> None:
        row = self.measure(PAIR, placements="20").row(variant="plain")
        shown = [row[name] for name in ("value", "low", "high", "samples", "l2_sectors")]
        self.assertEqual(shown, ["1", "0.5", "1", "20", "62500"])
        self.assertIn("placement", row["flags"])

    def test_a_hit_rate_is_no_error_rate(self) -> None:
        run = self.measure(HITS)
        self.assertEqual(len(run.rows), 20)
        self.assertEqual(run.rows[-1]["params"], "b=2 c=3 d=4 e=5 f=6 g=8")
        self.assert_says(run.stdout, "v1 is best", "95.0 against 0 %", "Hit rate (%):")
        self.assertNotRegex(run.stdout, "wrong|fast")
        self.command("--out=low.csv", *HITS.split(), hits="85")
        self.bench("check", "--baseline", "low.csv", "out.csv")
        worse = self.bench("check", "--json", "--baseline", "out.csv", "low.csv", status=1)
        self.assertRegex(json.loads(worse.stdout)["runs"][0]["reasons"][0], "own/hits is .* worse")

    def test_categories_and_scores_are_drawn(self) -> None:
        if not shutil.which("gnuplot"):
            self.skipTest("needs gnuplot")
        self.measure()
        self.bench("report", "out.csv", "--out", "report")
        self.assert_says((self.folder / "report/own-pair.svg").read_text(), ">1d<", ">2d<")
        self.assert_says((self.folder / "report/own-hits.svg").read_text(), "hit rate (%)")

    def test_a_file_input_becomes_an_option(self) -> None:
        self.assert_says(self.command("--help").stdout, "--weights FILE own/pair: your own weights")
        run = self.measure("--weights " + self.save("w.txt", "3\n1.5\n"))
        self.assertEqual(set(run.column("experiment")), {"own/pair"})
        self.assertRegex(run.rows[0]["params"], "^weights=h[0-9a-f]{12}$")
        self.assertIn("weight=1.5", run.rows[0]["figures"])
        self.assert_refused("--weights", self.save("w.txt", "1\n" * 11), saying="more than 10")
        self.assert_refused("--table", "w.txt", saying="unknown option '--table'")

    def test_a_mistake_in_a_hook_fails_its_case_with_the_cause(self) -> None:
        for mistake, note in {
            "no work": "see mb_set_work",
            "figure": "'tabel_bytes' is not among the experiment's .figures",
            "shape": "its launch shape has no 'treads'",
            "counter": "'store_sectors' is not among the experiment's .counters",
        }.items():
            with self.subTest(mistake):
                row = self.measure(PAIR, 1, mistake=mistake).row(variant="tuned")
                self.assertEqual((row["status"], row["value"]), ("failed", ""))
                self.assertIn(note, row["note"])
        negative = self.measure(HITS, 1, hits="75").column("note", variant="v9")
        self.assertIn("its value is -5", negative[0])

    def test_any_text_leaves_a_file_that_can_be_read(self) -> None:
        self.assertEqual(self.measure(PAIR, mistake="text").rows[0]["note"], "two lines and ?")
        self.bench("report", "--json", "out.csv")


class Baseline(FakeCase):
    def test_a_difference_within_the_tolerance_is_reported(self) -> None:
        self.assertEqual(
            self.measure(PAIR, offset="0.0078125").column("max_error"), ["", "0.0078125"]
        )

    def test_a_larger_one_fails(self) -> None:
        for offset in ("0.015625", "nan", "inf"):
            with self.subTest(offset):
                run = self.measure(PAIR, 1, offset=offset)
                self.assertEqual(run.column("status"), ["ok", "failed"])
                self.assertIn("1 of 2 elements differ from the baseline's", run.rows[1]["note"])

    def test_kernels_that_write_nothing_do_not_match(self) -> None:
        run = self.measure(PAIR, 1, idle="*")
        self.assertEqual(run.column("status"), ["failed", "skipped"])
        self.assertIn("2 of 2 elements were not written", run.rows[0]["note"])

    def test_it_runs_whatever_is_selected(self) -> None:
        self.assertEqual(
            self.measure(f"{PAIR} --variant tuned").column("variant"), ["plain", "tuned"]
        )

    def test_one_that_crashes_takes_no_other_case_with_it(self) -> None:
        run = self.measure("", 1, crash="launch 0 *")
        self.assertEqual(run.column("status", experiment="own/pair"), ["failed", "skipped"] * 2)
        self.assertEqual(set(run.column("status", experiment="own/hits")), {"ok"})


class Tuning(FakeCase):
    def test_the_first_of_the_best_shapes_is_measured_afresh_and_recorded(self) -> None:
        run = self.measure(PAIR)
        self.assertEqual(run.column("shape"), ["", "threads=512"])
        self.assertEqual((run.column("value"), run.column("samples")), (["1", "2"], ["4", "6"]))
        self.assertEqual(set(run.starting("timed 1")[-6:]), {"timed 1 512"})

    def test_the_registers_are_those_of_the_shape_that_was_measured(self) -> None:
        rows = self.measure("--experiment own/pair,hooked/pair --set layout=2d")
        self.assertEqual(rows.column("registers", variant="tuned"), ["32", "32"])

    def test_two_samples_that_agree_settle_a_shape(self) -> None:
        timed = self.measure(f"{PAIR} --counters off").starting("timed 1")
        self.assertEqual(timed.count("timed 1 1024"), 1 + 2)  # the first warms the caches

    def test_one_launch_of_milliseconds_settles_a_shape(self) -> None:
        timed = self.measure(f"{PAIR} --counters off", delay_us="3000").starting("timed 1")
        self.assertEqual(timed.count("timed 1 1024"), 1)

    def test_a_quick_run_tries_every_shape_with_fewer_samples(self) -> None:
        run = self.measure(f"{PAIR} --quick --counters off")
        self.assertEqual(run.starting("timed 1").count("timed 1 1024"), 1 + 1)
        self.assertEqual(run.column("samples"), ["3", "3"])
        self.assertEqual(run.column("shape"), ["", "threads=512"])

    def test_every_shape_is_verified(self) -> None:
        row = self.measure(PAIR, 1, wrong="launch 1 1024").row(variant="tuned")
        self.assertRegex(row["note"], r"^wrong answer.*\(with threads=1024\)$")

    def test_a_shape_that_crashes_is_named(self) -> None:
        row = self.measure(PAIR, 1, crash="launch 1 1024").row(variant="tuned")
        self.assertRegex(row["note"], r"died.*\(with threads=1024\)$")


if __name__ == "__main__":
    main()
