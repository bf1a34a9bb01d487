"""The answers in short, their values in JSON, and the verdicts on old advice."""

import json

from bench_case import H100, H200, BenchCase, main
from synthetic import Row, make_run, slow_down

SCRIPT = (
    "duel graph launch|advice duel graph launch|better: holds|tie,mixed: depends|worse: no-longer"
)


def contest(card: int = 0, script: str = SCRIPT) -> list[Row]:
    declared = {"quantity": "time", "better": "lower", "analysis": script, "advice": "Use a graph."}
    times = {"graph": "1", "launch": "4"}
    return [
        row | declared | dict.fromkeys(("value", "low", "high"), times[row["variant"]])
        for row in make_run(card)
        if row["unit"] == "us" and row["variant"] in times
    ]


class ShortForm(BenchCase):
    def values(self, rows: list[Row]) -> tuple:
        run = json.loads(self.bench("report", "--json", self.save("a.csv", rows)).stdout)["runs"][0]
        (found,) = run["experiments"].values()
        return tuple(found.get(key) for key in ("outcome", "winner", "ratio", "advice_verdict"))

    def test_outcome_winner_ratio_and_verdict_follow_the_rows(self) -> None:
        for slowdown, expected in {
            1: ("better", "graph", 4, "holds"),
            4: ("tie", None, 1, "depends"),
            8: ("worse", "launch", 2, "no-longer"),
        }.items():
            self.assertEqual(self.values(slow_down(contest(), slowdown, variant="graph")), expected)

    def test_a_wrong_kernel_wins_nothing(self) -> None:
        rows = contest()
        next(row for row in rows if row["variant"] == "graph").update(status="failed", value="")
        self.assertEqual(self.values(rows), ("missing", None, None, None))

    def test_advice_with_claims_that_fare_differently_depends(self) -> None:
        self.assertEqual(
            self.values(contest(0, SCRIPT + "|advice values|measured: no-longer"))[3], "depends"
        )

    def test_cards_that_agree_share_one_sentence(self) -> None:
        runs = [contest(0), slow_down(contest(1), 2, variant="launch")]
        self.assert_says(
            self.bench("report", *self.save_all(runs)).stdout,
            "graph is 4.0 (8.0) times as fast as launch: 1.00 against 4.00 (8.00) us",
            "those of card1",
            "Verdict: holds",
        )
        runs[1] = slow_down(contest(1), 8, variant="graph")
        text = self.bench("report", *self.save_all(runs)).stdout
        self.assert_says(
            text, "card0: graph is 4.0", "card1: launch is up to 2.0", "Verdict: depends"
        )
        self.assert_says(text, "Old advice: holds. card1:", "Old advice: no longer.")

    def test_every_form_can_be_narrowed_by_part_of_a_name(self) -> None:
        for form in ([], ["--text"], ["--json"]):
            text = self.bench("report", str(H100), str(H200), "--experiment", "PIT", *form).stdout
            self.assertIn("global/pitch", text)
            self.assertNotIn("global/stream", text)
        self.assert_says(
            self.bench("report", str(H100), "--experiment=latency", status=2).stderr,
            "part of several",
            "global/latency, texture/latency",
        )
        text = self.bench("report", str(H100), "--experiment=latency", "--suite=local").stdout
        self.assertEqual(text.count("/latency"), 1)

    def test_with_no_file_it_says_that_the_answers_are_recorded(self) -> None:
        self.assert_says(
            self.bench("report").stdout, "recorded on other machines", "texture/search"
        )
        result = self.bench("report", "--json")
        self.assertIn("recorded", result.stderr)
        self.assertEqual(len(json.loads(result.stdout)["runs"]), 2)


main()
