"""The parameters that findings name, and the picture of the chip."""

import json
import math
import random

from bench_case import BenchCase, main
from synthetic import KI, MI, Row, make_run

RUN = make_run()


def sweep(analysis: str, values: dict[int, float], **cells: str) -> list[Row]:
    common = RUN[0] | {"experiment": "made/own", "space": "", "level": "", "analysis": analysis}
    return [
        common | dict.fromkeys(("value", "low", "high"), str(value)) | {"x": str(x)} | cells
        for x, value in values.items()
    ]


def rates(analysis: str, *values: float) -> list[Row]:
    return sweep(analysis, {KI << n: value for n, value in enumerate(values)}, unit="GB/s")


def size(name: str, kib: float) -> list[Row]:
    score = {"quantity": "score", "better": "higher", "unit": "KiB", "figures": "more_bytes=512"}
    return sweep(f"size of more_bytes as {name}", {64: kib}, experiment=f"made/{name}", **score)


def chip(count: int = 6) -> list[Row]:
    rows = sweep("chip as l2.latency_cycles", {sm: 260 + sm * sm for sm in range(count)})
    places = (f"partition={1 + sm % 3 // 2} cluster_group={1 + sm % 3}" for sm in range(count))
    return [
        row | {"x_name": "sm", "sm_count": "6", "figures": place}
        for row, place in zip(rows, places, strict=True)
    ]


class Parameters(BenchCase):
    def map(self, rows: list[Row]) -> dict:
        return json.loads(self.bench("map", "--json", self.save("run.csv", rows)).stdout)["runs"][0]

    def found(self, rows: list[Row], name: str = "p") -> tuple[float, ...] | None:
        found = self.map(rows)["parameters"].get(name)
        return found and (found["low"], found["value"], found["high"])

    def test_two_partitions_are_never_counted_as_three(self) -> None:
        def latency(size: float, whole: float) -> str:
            """Misses begin at each size, but slowly, so that a coarse curve sees them late."""
            near, far = (
                min(max(math.log(size / start, 1.3), 0), 1) ** 2 for start in (whole / 2, whole)
            )
            return str(40 if size < 200 * KI else 280 + 240 * near + 160 * far)

        generator, counts = random.Random(1), []
        for _ in range(100):
            whole, spacing = generator.uniform(40, 128) * MI, generator.uniform(1.1, 1.4)
            sizes = (round(KI * spacing**step) for step in range(int(math.log(2e6, spacing))))
            rows = [
                RUN[0]
                | dict.fromkeys(("value", "low", "high"), latency(size, whole))
                | {"x": str(size), "level": "", "l2_bytes": f"{whole:.0f}"}
                for size in sizes
            ]
            found = self.found(rows, "l2.partitions")
            counts += [found[1]] if found else []
        self.assertEqual(set(counts), {2})
        self.assertGreater(len(counts), 50)

    def test_a_knee_is_the_first_point_near_the_best(self) -> None:
        knee = "knee margin 5% as p"
        self.assertEqual(self.found(rates(knee, 50, 94, 95, 100, 90)), (2 * KI, 4 * KI, 4 * KI))
        for rows in (rates(knee, 50, 70, 100), rates(knee, 99, 100, 100)):
            self.assertIsNone(self.found(rows))
            self.assertEqual(self.map(rows)["notes"], ["p is absent: its curve has no clear step."])

    def test_flags_and_not_words_tell_whether_an_absence_is_news(self) -> None:
        def notes(**cells: str) -> list[str]:
            skipped = {"status": "skipped", "value": ""} | cells
            return self.map([row | skipped for row in rates("knee as p", 1, 2)])["notes"]

        self.assertEqual(notes(note="this GPU lacks it"), [])
        self.assertEqual(notes(note="needs more", flags="no-step"), ["p is absent: needs more."])
        self.assertEqual(notes(note="needs more", status="failed"), ["p is absent: needs more."])
        self.assertEqual(notes(note="no clear step"), ["p is absent: no clear step."])

    def test_a_step_names_the_later_point_and_an_edge_the_earlier(self) -> None:
        for name, values, expected in [
            ("step", (10, 11, 20, 40), (2 * KI, 4 * KI, 4 * KI)),
            ("edge", (10, 11, 20, 40), (2 * KI, 2 * KI, 4 * KI)),
            ("drop", (40, 39, 20, 10), (2 * KI, 4 * KI, 4 * KI)),
            ("drop", (40, 32, 26, 21), (2 * KI, 4 * KI, 4 * KI)),
            ("step", (10, 5, 10, 20), (4 * KI, 8 * KI, 8 * KI)),
            ("step", (40, 39, 20, 10), None),
            ("drop", (10, 11, 20, 40), None),
        ]:
            self.assertEqual(self.found(rates(f"{name} margin 50% as p", *values)), expected)

    def test_a_gap_gives_no_exact_size(self) -> None:
        rows = rates("step as p|found: {size}", 10, 10, 20, 20)
        skipped = rows[2] | {"status": "skipped", "value": "", "note": "no clear step"}
        self.assertIsNone(self.found([*rows[:2], skipped, rows[3]]))
        for chosen, size_text in ((rows, "? 4 KiB"), (rows[::3], "? 1 KiB to 8 KiB")):
            self.assert_says(
                self.bench("report", "--text", self.save("run.csv", chosen)).stdout, size_text
            )

    def test_a_search_or_survey_that_contradicts_the_curve_gets_a_note(self) -> None:
        run = [row for row in self.released_rows() if row["experiment"] == "global/latency"]
        own = {name: run[0][name] for name in ("run", "label", "gpu", "uuid", "host", "started")}

        def notes(*rows: Row) -> list[str]:
            return self.map([row | own for row in (*run, *rows)])["notes"]

        self.assertEqual(notes(*size("l2.bytes", 50 * KI), *chip()), [])
        one_piece = [row | {"figures": "partition=1"} for row in chip()]
        self.assert_says(
            str(notes(*size("l2.bytes", 12 * KI), *one_piece)),
            "gives l2.bytes as 12 MiB, but global/latency shows 44 MiB to",
            "but the SMs fall into 1.",
        )

    def test_searches_fill_in_a_sparse_curve_without_a_doubt(self) -> None:
        run = [row for row in self.released_rows() if row["experiment"] == "global/latency"]
        own = {name: run[0][name] for name in ("run", "label", "gpu", "uuid", "host", "started")}
        sparse = [row for row in run if int(row["x"]) in (16 * KI, MI, 8 * MI, 512 * MI)]
        self.assertIn("L2 ends somewhere", str(self.map(sparse)["notes"]))
        searches = [*size("l2.bytes", 50 * KI), *size("l2.near_bytes", 25 * KI)]
        found = self.map([row | own for row in (*sparse, *searches)])
        (note,) = [note for note in found["notes"] if "l2" in note.lower()]
        self.assertIn("no point on the mixed plateau of global L2, which ends at 50 MiB", note)
        self.assertEqual(found["parameters"]["l2.near_bytes"]["low"], 25 * MI)
        self.assertEqual(found["parameters"]["l2.bytes"]["low"], 50 * MI)

    def test_a_duel_gives_whether_its_sides_differ(self) -> None:
        for other, expected in ((101, 0), (300, 1)):
            rows = sweep("duel chase b as p", {1: 100})
            rows += sweep("duel chase b as p", {1: other}, variant="b", role="candidate")
            self.assertEqual(self.found(rows), (expected,) * 3)

    def test_a_finding_for_the_map_says_nothing(self) -> None:
        name = self.save("run.csv", sweep("map values as p|values|measured: Said.", {1: 7}))
        (run,) = json.loads(self.bench("report", "--json", name).stdout)["runs"]
        self.assertEqual(run["answers"]["made/own"], "Said.")
        self.assertEqual(run["parameters"]["p"]["value"], 7)

    def test_a_search_replaces_the_size_from_a_ladder_everywhere(self) -> None:
        rows = RUN + size("l1.bytes", 241) + size("l2.near_bytes", 12 * KI)
        self.assertEqual(self.found(rows, "l1.bytes"), (241 * KI, 241 * KI, 241 * KI + 512))
        self.assertEqual(self.found(rows, "l2.near_bytes")[1], 12 * MI)
        self.assertEqual(self.found(rows, "l2.bytes"), self.found(RUN, "l2.bytes"))
        self.assertEqual(self.map(rows)["memory_map"][0]["holds_bytes"], 241 * KI)

    def test_contended_rows_give_no_parameter_and_refuted_ones_a_note(self) -> None:
        rows = rates("step margin 50% as p", 10, 10, 20, 20)
        disturbed = [rows[0] | {"flags": "contended"}, *rows[1:]]
        self.assertIsNone(self.found(disturbed))
        self.assert_says(str(self.map(disturbed)["notes"]), "made/own, which was contended")
        refuted = self.map([row | {"evidence": "refuted"} for row in rows])
        self.assertEqual(refuted["parameters"], self.map(rows)["parameters"])
        self.assertEqual(refuted["notes"], ["The counters refute a case behind p."])

    def test_the_headline_latency_is_the_median_of_all_sms_or_else_the_curves(self) -> None:
        run = self.map(RUN + chip())
        self.assertEqual(self.found(RUN + chip(), "l2.latency_cycles"), (260, 266.5, 285))
        self.assertEqual(run["memory_map"][1]["latency_cycles"], 266.5)
        self.assertEqual(run["sms"][2], {"sm": 2, "partition": 2, "cluster_group": 3, "value": 264})
        self.assertEqual(self.found(RUN + chip(5), "l2.latency_cycles")[1], 250)
        self.assertNotIn("sms", self.map(RUN + chip(5)))

    def test_the_picture_groups_the_sms(self) -> None:
        self.assert_says(
            self.bench("map", "--all", self.save("run.csv", chip())).stdout,
            "Partition 1: 4 SMs group 1 260 269 group 2 261 276 Partition 2: 2 SMs group 3 264 285",
        )
        plain = self.save("run.csv", [row | {"figures": ""} for row in chip()])
        self.assert_says(self.bench("map", "--all", plain).stdout, "6 SMs 260 261 264 269 276 285")

    def test_the_order_of_the_rows_does_not_matter(self) -> None:
        rival = [row | {"experiment": "made/rival"} for row in size("l1.bytes", 100)]
        rows = RUN + chip() + size("l1.bytes", 241) + rival
        for seed in range(3):
            self.assertEqual(self.map(random.Random(seed).sample(rows, len(rows))), self.map(rows))


main()
