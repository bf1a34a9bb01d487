"""Each experiment's answer on recorded rows, and how it follows those rows."""

import html
import json
import random
import re
from collections import defaultdict

from bench_case import RECORDED, RELEASED, SECOND_RELEASE, BenchCase, main, read
from synthetic import COLUMNS, Row, as_csv

RUNS = (RELEASED, RECORDED[0])
# Their answers give figures, and no advice that other figures would overturn.
PURE_MEASUREMENTS = {
    "cache/tlb",
    "global/bandwidth",
    "global/sms",
    "shared/latency",
    "sync/latency",
    "texture/bandwidth",
}
FIGURES = ("value", "low", "high")
COUNTED = re.compile(
    r"dram_(read|write)_bytes|.*_(sectors|requests|hit_pct)|why.*|evidence|expected"
)


def with_values(rows: list[Row], new_value: object) -> list[Row]:
    """`new_value` takes a row's value, and the lowest and highest of its experiment."""
    values = defaultdict(list)
    for row in rows:
        values[row["experiment"]] += [float(row["value"])] if row["value"] else []

    def changed(row: Row) -> Row:
        known = values[row["experiment"]]
        value = new_value(float(row["value"]), min(known), max(known))
        return row | dict.fromkeys(FIGURES, f"{value:.6g}") | {"peak_pct": ""}

    return [changed(row) if row["value"] else row for row in rows]


def swapped(rows: list[Row], experiment: str, first: str, second: str) -> list[Row]:
    names = {first: second, second: first}
    return [
        row | {"variant": names.get(row["variant"], row["variant"])}
        for row in rows
        if row["experiment"] == experiment
    ]


class Answers(BenchCase):
    def report(self, rows: list[Row]) -> dict:
        columns = [name for name in COLUMNS if name in rows[0]]
        result = self.bench("report", "--json", self.save("run.csv", as_csv(rows, columns)))
        (run,) = json.loads(result.stdout)["runs"]
        for name, answer in run["answers"].items():
            for line in [answer, *run["experiments"][name]["details"]]:
                self.assertRegex(line, r"^[^][{}]+\.$", name)
                self.assertNotRegex(line, r"\b(nan|inf)\b|  ", name)
        return run

    def answers(self, rows: list[Row]) -> dict[str, str]:
        return self.report(rows)["answers"]

    def test_each_experiment_gives_its_answer_in_any_order_of_rows(self) -> None:
        expected = RELEASED.with_name("5edfa3f-answers.txt").read_text().splitlines()
        self.assertEqual(
            self.answers(read(RELEASED)), dict(line.split(": ", 1) for line in expected)
        )
        for path in RUNS:
            rows = read(path)
            self.assertEqual(
                self.answers(random.Random(1).sample(rows, len(rows))), self.answers(rows)
            )

    def test_text_json_and_page_have_the_same_answers(self) -> None:
        for path in RUNS:
            text = self.bench("report", "--text", str(path)).stdout
            short = self.bench("report", str(path)).stdout
            self.bench("report", str(path), "--out", "out", status=1, env={"PATH": "."})
            page = html.unescape((self.folder / "out/index.html").read_text(encoding="utf-8"))
            run = self.report(read(path))
            for name, answer in run["answers"].items():
                found = run["experiments"][name]
                self.assert_says(page, answer, *found["details"])
                self.assert_says(
                    text, " * ".join([f"{found['question']} {answer}", *found["details"]])
                )
                self.assert_says(short, answer)

    def test_the_outcome_follows_the_rows(self) -> None:
        rows = read(RELEASED)
        tied = self.answers(with_values(rows, lambda *_: 100))
        for name, start in {
            "global/pitch": "No. Packed rows are as fast",
            "global/stride": "Skipping words costs nothing",
            "shared/banks": "Nothing: 4-byte reads give 100 GB/s",
            "texture/search": "No, they tie.",
            "local/sine": "It is no faster",
        }.items():
            self.assertRegex(tied[name], f"^{start}")
        for name, first, second, start in [
            ("local/spill", "sinf", "__sinf", "No. __sinf spills first, from 20 live values"),
            ("global/pitch", "linear", "pitched", "No. Pitched rows are up to 1.31 times slower"),
            ("shared/transpose", "naive", "padded", "No. A padded tile reaches 16% to 17%"),
            ("sync/hazards", "grid-sync", "no-sync", "A fetch in the kernel that wrote"),
        ]:
            self.assertRegex(self.answers(swapped(rows, name, first, second))[name], f"^{start}")

    def test_answers_are_short(self) -> None:
        for path in RECORDED:
            run = self.report(read(path))
            for name, answer in run["answers"].items():
                with self.subTest(f"{path.name} {name}: {answer}"):
                    self.assertLessEqual(len(answer.split()), 30)
                    self.assertLessEqual(len(re.findall(r"\.(?: |$)", answer)), 2)
                    # Three measured numbers, and the size or margin at which they hold.
                    self.assertLessEqual(len(re.findall(r"(?<![\w.-])\d[\w.-]*", answer)), 4)
                    self.assertLessEqual(len(run["experiments"][name]["details"]), 1)

    def test_all_old_advice_gets_a_verdict(self) -> None:
        for path in RECORDED:
            for name, found in self.report(read(path))["experiments"].items():
                self.assertEqual("advice" in found, "advice_verdict" in found, name)

    def test_reversed_or_flattened_rows_give_other_words(self) -> None:
        def words(rows: list[Row]) -> dict[str, str]:
            return {name: re.sub(r"\d[\w.]*", "", a) for name, a in self.answers(rows).items()}

        rows = read(RECORDED[0])
        usual = words(rows)
        reversed_ = words(with_values(rows, lambda value, low, high: low * high / (value or high)))
        flat = words(with_values(rows, lambda *_: 100))
        # A tie survives both, but not variants that are moved apart.
        variants = sorted({row["variant"] for row in rows})
        apart = words(
            [
                row | dict.fromkeys(FIGURES, str(variants.index(row["variant"]) ** 9 + 1))
                for row in rows
            ]
        )
        same = {n for n in usual if usual[n] == reversed_[n] == flat[n] == apart[n]}
        self.assertLessEqual(same, PURE_MEASUREMENTS)

    def test_a_partial_run_claims_only_what_it_holds(self) -> None:
        rows = read(RELEASED)
        baselines = self.answers([row for row in rows if row["role"] == "baseline"])
        for name in ("texture/search", "global/pitch", "local/spill", "sync/hazards"):
            self.assertRegex(baselines[name], "^Not answered")
        small = self.answers([row for row in rows if float(row["x"]) <= 18])
        self.assertEqual(small["local/spill"], "No. Neither spills.")
        self.assertIn("up to 16 times slower", small["shared/banks"])
        for path in RUNS:
            for seed in range(8):
                generator = random.Random(seed)
                self.report([row for row in read(path) if generator.random() < 0.1 * (seed + 1)])

    def test_without_counters_no_count_is_quoted(self) -> None:
        for path in RUNS:
            rows = [
                row | {name: "" for name in row if COUNTED.fullmatch(name)} for row in read(path)
            ]
            run = self.report(rows)
            self.assertRegex(run["answers"]["local/spill"], "^Probably: no counters were read")
            self.assertNotRegex(json.dumps(run), r"(sectors|wavefronts|instructions) per")
            self.assertNotIn("Not answered", json.dumps(run))

    def test_a_released_file_opens_whole(self) -> None:
        for path in (RELEASED, SECOND_RELEASE):
            compared = self.bench("compare", "--json", "--cases", str(path), str(path))
            cases = json.loads(compared.stdout)["runs"][1]["cases"]
            self.assertEqual(len(cases), len(read(path)))
            self.assertLessEqual(set(read(path)[0]), set(COLUMNS))
            self.bench("check", "--baseline", str(path), str(path))
        answers = self.answers(read(SECOND_RELEASE))
        self.assertEqual(len(answers), 4)
        self.assertIn("1.30", answers["global/pitch"])
        self.assertNotIn("Not answered", str(answers))


class Wording(BenchCase):
    """Whose analysis gives the answer: the program's, the file's or the usual one."""

    MARK = "values|measured: From the file."

    def report(self, rows: list[Row]) -> dict:
        (run,) = json.loads(self.bench("report", "--json", self.save("a.csv", rows)).stdout)["runs"]
        return {name: (text, run["experiments"][name]) for name, text in run["answers"].items()}

    def answer(self, rows: list[Row]) -> str:
        ((text, _),) = self.report(rows).values()
        return text

    def pitch(self, **cells: str) -> list[Row]:
        rows = [row for row in read(RECORDED[0]) if row["experiment"] == "global/pitch"]
        return [row | {"planned_rows": ""} | cells for row in rows]

    def test_built_in_experiments_need_no_wording_in_the_file(self) -> None:
        rows = read(RECORDED[0])
        bare = [row | dict.fromkeys(("analysis", "advice", "chart"), "") for row in rows]
        numbered = [row | {"position": str(at + 1)} for at, row in enumerate(bare)]
        self.assertEqual(self.report(numbered), self.report(rows))
        self.assertEqual(*(self.parameters(run) for run in (numbered, rows)))

    def parameters(self, rows: list[Row]) -> dict:
        (run,) = json.loads(self.bench("map", "--json", self.save("a.csv", rows)).stdout)["runs"]
        return run["parameters"]

    def test_the_program_has_the_last_word_on_its_own_experiments(self) -> None:
        self.assertEqual(self.answer(self.pitch(analysis=self.MARK)), self.answer(self.pitch()))

    def test_another_experiment_of_that_name_keeps_its_wording(self) -> None:
        for cells in ({"revision": "99"}, {"x_name": "length"}):
            self.assertEqual(self.answer(self.pitch(analysis=self.MARK, **cells)), "From the file.")
        rows = self.pitch(analysis=self.MARK)
        self.assertEqual(self.answer([*rows, rows[0] | {"variant": "mine"}]), "From the file.")

    def test_a_file_keeps_its_wording_if_the_program_would_need_more_rows(self) -> None:
        rows = self.pitch(analysis=self.MARK, chart="")
        rows = [row for row in rows if row["variant"] != "pitched"]
        self.assertEqual(self.answer(rows), "From the file.")

    def test_what_an_old_file_says_of_the_input_outlasts_its_analysis(self) -> None:
        rows = [row for row in read(SECOND_RELEASE) if row["experiment"] == "global/pitch"]
        noted = [
            row | {"analysis": row["analysis"] + "|note values|measured: Merged."} for row in rows
        ]
        self.assertEqual(self.answer(noted), self.answer(rows) + " Merged.")

    def test_one_row_has_the_wording_for_all_of_its_run(self) -> None:
        def own_run(name: str, analysis: str) -> list[Row]:
            rows = self.pitch(experiment="own/pitch", run=name, label=name, analysis="")
            rows = [row | {"advice": "", "chart": "", "position": "1"} for row in rows]
            return [rows[0] | {"analysis": analysis}, *rows[1:]]

        rows = own_run("a", self.MARK) + own_run("b", "values|measured: From another.")
        random.Random(1).shuffle(rows)
        runs = json.loads(self.bench("report", "--json", self.save("a.csv", rows)).stdout)["runs"]
        self.assertEqual(
            {run["label"]: run["answers"]["own/pitch"] for run in runs},
            {"a": "From the file.", "b": "From another."},
        )
        self.assertNotIn("general answer", str(runs))
        filtered = self.report(own_run("a", self.MARK)[1:])
        self.assertRegex(filtered["own/pitch"][0], "^The best is (linear|pitched)")
        self.assertIn("general answer", str(filtered))


main()
