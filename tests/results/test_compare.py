"""bench compare."""

import csv
import io
import json

from bench_case import AWKWARD_LABEL, BenchCase, main
from synthetic import Row, make_run, slow_down


class Compare(BenchCase):
    def compare(self, other: list[Row], *options: str, status: int = 0) -> str:
        result = self.bench("compare", *options, *self.save_all([make_run(), other]), status=status)
        return result.stderr if status else result.stdout

    def test_it_leads_with_what_differs_in_the_set_up(self) -> None:
        set_up = self.compare(make_run(1, driver="590.0.1")).split("against")[0]
        self.assert_says(set_up, "driver 580.1.2 590.0.1")
        self.assertNotIn("DRAM peak", set_up)

    def test_times_and_rates_are_both_read_as_speeds(self) -> None:
        other = slow_down(slow_down(make_run(1), 2, unit="cycles"), 0.8, experiment="made/read")
        self.assert_says(
            self.compare(other),
            "made/latency 0 0 19 0.50x",
            "made/read 38 0 0 1.25x",
            "made/sine 0 10 0 1.00x",
            "The best variant does not change",
        )

    def test_small_or_noisy_differences_are_ties(self) -> None:
        other = slow_down(make_run(1), 1.04)
        self.assert_says(self.compare(other), "made/sine 0 0 10")
        self.assert_says(self.compare(other, "--threshold", "5%"), "made/sine 0 10 0")
        self.assert_says(self.compare([row | {"high": "1e9"} for row in other]), "made/sine 0 10 0")

    def test_a_change_of_the_best_variant_is_placed(self) -> None:
        other = slow_down(make_run(1), 3, variant="indexed", params="dist=log queries=1000")
        self.assert_says(self.compare(other), "made/search: tree instead of indexed, with dist=log")

    def test_unmatched_cases_and_revisions_are_counted(self) -> None:
        other = [row for row in make_run(1) if row["experiment"] != "made/sine"]
        other = [row | {"revision": "2"} if row["unit"] == "cycles" else row for row in other]
        text = self.compare([*other, other[-1] | {"x": "7"}])
        self.assert_says(text, "10 cases only in the first", "1 case only in this run")
        self.assert_says(text, "made/latency is revision 1", "19 cases of different revisions")

    def test_wrong_answers_are_named_with_their_run(self) -> None:
        other = [row | {"value": "3"} if row["variant"] == "synced" else row for row in make_run(1)]
        text = self.compare(other)
        self.assert_says(text, "card1: 3 cases failed or gave a wrong answer: made/hazards synced")
        self.assertNotIn("card0:", text)

    def test_no_overlap_is_an_error(self) -> None:
        shifted = [row | {"params": "a=1 " + row["params"]} for row in make_run(1)]
        self.assertIn("no measured case in common", self.compare(shifted, status=2))
        self.assertIn("different revisions", self.compare(make_run(1, revision=2), status=2))

    def test_json_has_the_same_figures(self) -> None:
        other = slow_down(make_run(1, label="'" + AWKWARD_LABEL), 2, unit="cycles")
        first, second = json.loads(self.compare(other, "--json", "--cases"))["runs"]
        self.assertEqual((first["label"], second["label"]), ("card0", AWKWARD_LABEL))
        self.assertEqual(
            second["experiments"]["made/latency"],
            {"faster": 0, "tied": 0, "slower": 19, "median": 0.5, "lowest": 0.5, "highest": 0.5},
        )
        self.assertEqual(len(second["cases"]), len(other))
        self.assertNotIn("value", next(c for c in second["cases"] if c["outcome"] == "skipped"))
        self.assert_says(self.compare(other), *second["notes"])
        self.assertIn("choose one", self.compare(other, "--json", "--csv", status=2))

    def test_every_case_is_listed_on_request(self) -> None:
        other = slow_down(make_run(1, label="'" + AWKWARD_LABEL), 2)
        self.assert_says(
            self.compare(other, "--cases"),
            "30.0 60.0 cycles 0.50x slower made/latency chase at 4 KiB",
        )
        rows = list(csv.DictReader(io.StringIO(self.compare(other, "--csv"))))
        self.assertEqual(len(rows), len(other))
        self.assertEqual({row["label"] for row in rows}, {"'" + AWKWARD_LABEL})
        self.assertEqual({row["outcome"] for row in rows}, {"slower", "skipped", "unranked"})
        self.assertEqual(rows[0]["speedup"], "0.5")


main()
