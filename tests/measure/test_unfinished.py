"""Every reader knows a run that was cut off, and tells it from one that was sorted or filtered."""

import json
import random
import signal

from bench_case import main
from fake_case import CASES, FakeCase, Row

HELD = 11
SAID = "the run is unfinished"
COUNTED = f"it has {HELD} of the run's {CASES} rows"


class Unfinished(FakeCase):
    def cut_off(self, number: signal.Signals) -> str:
        """Leaves out.csv and whole.csv, and returns the last experiment that has rows."""
        last, lost = self.measure("--counters off").rows[HELD - 1 : HELD + 1]
        (self.folder / "out.csv").rename(self.folder / "whole.csv")
        hang = {"hang": f"set_up* {lost['experiment']} *{lost['x']}*"}
        process = self.start("--out=out.csv", "--counters=off", fake=hang)
        self.wait_until_hanging(lines=1 + HELD)
        process.send_signal(number)
        self.last = self.finish(process, -number if number == signal.SIGKILL else 1)
        self.assertEqual(len(self.last.rows), HELD)
        return last["experiment"]

    def runs(self, *arguments: str, status: int = 0) -> list[dict]:
        return json.loads(self.bench(*arguments, "--json", status=status).stdout)["runs"]

    def report(self, rows: list[Row]) -> dict:
        return self.runs("report", self.save("edited.csv", rows))[0]

    def test_every_reader_knows_after_sigkill(self) -> None:
        stopped = self.cut_off(signal.SIGKILL)
        for command in ("report --text", "map", "compare whole.csv"):
            self.assert_says(self.bench(*command.split(), "out.csv").stdout, SAID, COUNTED)
        for command in ("report", "map", "compare"):
            runs = self.runs(command, "whole.csv", "out.csv")
            self.assertEqual([run["unfinished"] for run in runs], [False, True])
        (run,) = self.runs("report", "out.csv")
        self.assertEqual([name for name, text in run["answers"].items() if SAID in text], [stopped])
        for experiment in run["experiments"].values():
            self.assert_says(" ".join(experiment["caveats"]), SAID)
        self.bench("report", "out.csv", "--out", "page", status=1, env={"PATH": "."})
        self.assert_says((self.folder / "page/index.html").read_text(), SAID, f"has {HELD} of")
        self.assert_says(self.bench("compare", "--csv", "out.csv", "whole.csv").stderr, COUNTED)
        chosen = self.bench("compare", "--experiment=global/copy", "out.csv", "whole.csv").stdout
        self.assert_says(chosen, COUNTED)

    def test_a_chart_by_itself_says_what_cannot_be_trusted(self) -> None:
        rows = self.measure("--experiment global/copy").rows
        words = ["unfinished run", "over a hardware limit", "unverified cases"]
        flagged = [[rows[0] | {"flags": flag}, *rows[1:]] for flag in ("over-limit", "unverified")]
        for edited, said in zip([rows[:-1], *flagged, rows], [*words, None], strict=True):
            name = self.save("edited.csv", edited)
            self.bench("report", name, "--out", "page", status=1, env={"PATH": "."})
            chart = (self.folder / "page/data/global-copy.tsv").read_text()
            self.assertEqual([word for word in words if word in chart], [said] if said else [])

    def test_check_passes_none_though_all_stopped_at_one_case(self) -> None:
        self.cut_off(signal.SIGKILL)
        cards = self.save_all([[row | {"uuid": n} for row in self.last.rows] for n in "abc"])
        for options in ([], ["--reference"], ["--baseline=out.csv"], ["--experiment=global/*"]):
            for run in self.runs("check", *options, *cards, status=1):
                self.assertEqual((run["verdict"], run["unfinished"]), ("incomplete", True))
                self.assert_says(" ".join(run["reasons"]), SAID, COUNTED)
        warning = self.bench("check", "--baseline=out.csv", "whole.csv").stderr
        self.assert_says(warning, "the baseline F100", SAID)

    def test_the_ending_of_an_interrupted_run_is_that_of_its_report(self) -> None:
        stopped = self.cut_off(signal.SIGTERM)
        ending = self.last.stdout.split("\nAnswers on ")[1].split("\nMemory map")[0].rstrip()
        self.assert_says(
            self.last.stdout, COUNTED, self.runs("report", "out.csv")[0]["answers"][stopped]
        )
        self.assertIn(ending, self.bench("report", "out.csv").stdout)

    def test_a_file_may_end_anywhere_and_be_in_any_order(self) -> None:
        rows = self.measure().rows
        for count in range(1, CASES + 1):
            shuffled = random.Random(count).sample(rows[:count], count)
            self.assertEqual(self.report(shuffled)["unfinished"], count < CASES)

    def test_a_filtered_file_answers_as_before_and_is_judged_only_for_a_named_part(self) -> None:
        rows = self.measure().rows
        name = "texture/search"
        part = self.report([row for row in rows if row["experiment"] == name])
        self.assertEqual(
            part["answers"], {name: self.runs("report", "out.csv")[0]["answers"][name]}
        )
        self.assertFalse(part["unfinished"])
        self.assert_says(self.bench("report", "--text", "edited.csv").stdout, "rows were removed")
        check = ["check", "--baseline=edited.csv", "edited.csv"]
        self.assert_says(self.bench(*check, status=1).stdout, "rows were removed", "--experiment")
        self.assert_says(self.bench(*check, f"--experiment={name}").stdout, "rows were removed")

    def test_a_median_of_many_runs_names_the_unfinished_one(self) -> None:
        rows = self.measure().rows
        runs = [
            [row | {"label": f"card{n}"} for row in rows[: CASES if n else 2]] for n in range(9)
        ]
        text = self.bench("report", "--text", *self.save_all(runs)).stdout
        self.assert_says(text, f"card0: {SAID}")
        self.assertEqual(text.count("unfinished"), 1)

    def test_a_file_without_the_columns_is_taken_as_whole(self) -> None:
        rows = [row | {"position": "", "planned_rows": ""} for row in self.measure().rows[:HELD]]
        self.assertFalse(self.report(rows)["unfinished"])
        self.bench("check", "--baseline=edited.csv", "edited.csv")


main()
