"""bench map finds each size from the timings, and says so where it cannot."""

import html
import json
import math
import random
import re
import subprocess
import sys
from collections.abc import Callable

from bench_case import AWKWARD_LABEL, H100, H200, RELEASED, REPEAT, BenchCase, main, read
from synthetic import COLUMNS, KI, MI, ROOT, Row, as_text, make_run

TEMPLATE = make_run()[0]
LADDER = [round(KI * 1.3**step) for step in range(55)]
Latency = Callable[[float], float]


def card(l1: float, near: float, whole: float) -> Latency:
    return lambda size: 35 if size <= l1 else 280 if size <= near else 520 if size <= whole else 700


def inferred(size: float, l2: float) -> str:
    """What a run without counters calls that working set."""
    bounds = [(48 * KI, "L1"), (512 * KI, "L1+L2"), (l2 / 2, "L2"), (4 * l2, "L2+DRAM")]
    return next((level for bound, level in bounds if size <= bound), "DRAM")


def curve(latency: Latency, l2: float, sizes: list[int] = LADDER, /, **cells: str) -> list[Row]:
    return [
        TEMPLATE
        | dict.fromkeys(("value", "low", "high"), as_text(float(latency(size))))
        | {"x": str(size), "l2_bytes": f"{l2:.0f}", "level": inferred(size, l2)}
        | cells
        for size in sizes
    ]


class Map(BenchCase):
    def map(self, rows: list[Row]) -> dict:
        (run,) = json.loads(self.bench("map", "--json", self.save("run.csv", rows)).stdout)["runs"]
        for name, found in run["parameters"].items():
            self.assertTrue(found["low"] <= found["value"] <= found["high"], name)
        return run

    def measured(self, rows: list[Row]) -> dict[str, dict]:
        parameters = self.map(rows)["parameters"].items()
        return {name: found for name, found in parameters if found["source"] == "measured"}

    def assert_brackets(self, found: dict, size: float, widest: float = 1.31) -> None:
        self.assertTrue(found["low"] <= size <= found["high"] <= widest * found["low"], found)

    def test_the_recorded_cards_show_all_of_l2_in_two_partitions(self) -> None:
        for path in (RELEASED, H100, REPEAT, H200):
            run = json.loads(self.bench("map", "--json", str(path)).stdout)["runs"][0]
            found = run["parameters"]
            declared = found["l2.driver_bytes"]
            self.assertEqual(declared["source"], "driver")
            for name, size in (("l2.bytes", 1), ("l2.near_bytes", 0.5)):
                self.assertAlmostEqual(
                    found[name]["value"] / declared["value"] / size, 1, delta=0.05
                )
            self.assert_brackets(found["constant.l1.bytes"], 2 * KI, 1.5)
            self.assertEqual(found["l2.partitions"]["value"], 2)
            self.assertEqual(found["dram.read_gbs"]["experiment"], "global/bandwidth")

    def test_the_recorded_h100_has_its_known_sizes_with_and_without_counters(self) -> None:
        for path in (H100, REPEAT):
            found = self.measured(read(path))
            for name, (low, high) in {
                "l1.bytes": (236 * KI, 248 * KI),
                "l1.line_bytes": (128, 128),
                "l1.sector_bytes": (32, 32),
                "dram.fetch_bytes": (64, 64),
                "l2.latency_cycles": (269, 300),
                "tlb.reach_bytes": (60 << 30, 70 << 30),
                "constant.shares_l1": (0, 0),
                "texture.shares_l1": (1, 1),
            }.items():
                self.assertTrue(low <= found[name]["value"] <= high, (name, found[name]))
            self.assertLess(found["l1.bytes"]["high"], 1.01 * found["l1.bytes"]["low"])

    def test_any_size_and_number_of_partitions_is_found_with_or_without_levels(self) -> None:
        for whole, partitions in [(3, 1), (6, 1), (40, 2), (72, 1), (96, 1), (126, 2), (128, 4)]:
            latency = card(100 * KI, whole * MI / partitions, whole * MI)
            found = self.measured(curve(latency, whole * MI))
            self.assert_brackets(found["l1.bytes"], 100 * KI)
            self.assert_brackets(found["l2.bytes"], whole * MI)
            self.assert_brackets(found["l2.near_bytes"], whole * MI / partitions)
            self.assertEqual(found["l2.partitions"]["value"], partitions)
            self.assertEqual(found["dram.latency_cycles"]["value"], 700)
            self.assertEqual("l2.far_plateau_cycles" in found, partitions > 1)
            for cells in ({"level": ""}, {"level": "", "l2_bytes": ""}):
                self.assertEqual(self.measured(curve(latency, whole * MI, **cells)), found)

    def test_counters_change_no_size_or_latency(self) -> None:
        rows = [row for row in read(H100) if row["experiment"] == "global/latency"]
        without = [row | {"level": inferred(float(row["x"]), 50 * MI)} for row in rows]
        self.assertEqual(self.measured(without), self.measured(rows))

    def test_one_lost_or_disturbed_point_gives_no_false_size(self) -> None:
        for path, declared in ((H100, 50 * MI), (H200, 60 * MI)):
            rows = [row for row in read(path) if row["experiment"] == "global/latency"]
            for hit in (row for row in rows if float(row["x"]) > 16 * MI):
                others = [row for row in rows if row is not hit]
                slow = dict.fromkeys(("value", "low", "high"), as_text(float(hit["value"]) * 1.1))
                for changed in (others, [*others, hit | slow]):
                    with self.subTest(path=path.name, x=hit["x"], lost=changed is others):
                        found = self.measured(changed)
                        self.assert_brackets(found["l2.bytes"], declared, 4)
                        self.assertEqual(found.get("l2.partitions", {"value": 2})["value"], 2)

    def test_soft_steps_never_pass_half_of_l2_for_all_of_it(self) -> None:
        def share(size: float, start: float) -> float:
            return min(max(math.log2(size / start), 0), 1)

        def latency(size: float) -> float:
            l2 = 210 + 205 * share(size, 17 * MI) + 135 * share(size, 34 * MI)
            return (39 if size < 160 * KI else l2) * noise.uniform(0.98, 1.02)

        for seed in range(10):
            noise = random.Random(seed)
            ladder = [round(KI * 1.05**step) for step in range(290)]
            found = self.measured(curve(latency, 40 * MI, ladder))
            self.assert_brackets(found["l2.bytes"], 40 * MI, 3)
            self.assertEqual(found.get("l2.partitions", {"value": 2})["value"], 2)

    def test_partitions_are_not_counted_on_weak_evidence(self) -> None:
        usual, halved = card(100 * KI, 72 * MI, 72 * MI), card(100 * KI, 25 * MI, 50 * MI)
        sparse = [x for x in LADDER if x < 12 * MI] + [x * MI for x in (30, 40, 50, 80, 256, 512)]
        for rows, note in [
            (curve(lambda x: usual(x) + 75 * (x > 16 * MI), 72 * MI), "unlike those of partitions"),
            (curve(halved, 50 * MI, sparse), "allow 2 to 8 partitions"),
            (curve(halved, 50 * MI, [x for x in LADDER if x > 26 * MI]), "no level before DRAM"),
        ]:
            run = self.map(rows)
            self.assertNotIn("l2.partitions", run["parameters"])
            self.assertEqual(run["parameters"]["dram.latency_cycles"]["value"] // 100, 7)
            self.assertLess(run["parameters"].get("l2.latency_cycles", {"value": 0})["value"], 400)
            self.assert_says(" ".join(run["notes"]), note)

    def test_timings_overrule_the_driver(self) -> None:
        for size in (12 * MI, 4 * MI):
            for ladder in (LADDER, [x for x in LADDER if x < 128 * MI]):
                run = self.map(curve(card(100 * KI, size, size), 48 * MI, ladder))
                self.assert_brackets(run["parameters"]["l2.bytes"], size)
                self.assertEqual(run["parameters"]["dram.latency_cycles"]["value"], 700)
                self.assert_says(" ".join(run["notes"]), "The driver gives L2 as 48 MiB")

    def test_a_step_after_dram_is_no_cache(self) -> None:
        for size, reach in ((6 * MI, 512 * MI), (72 * MI, 256 * MI)):
            usual = card(100 * KI, size, size)
            latencies = {x: usual(x) * (1 + (x > reach)) for x in LADDER}
            for cells in ({}, {"level": ""}):
                found = self.measured(curve(latencies.get, size, **cells))
                self.assert_brackets(found["l2.bytes"], size)
                self.assertEqual(found["dram.latency_cycles"]["value"], 700)
                self.assertNotIn("dram.bytes", found)

    def test_what_the_points_cannot_show_is_absent_and_explained(self) -> None:
        latency = card(100 * KI, 25 * MI, 50 * MI)
        sizes = {"l1.bytes", "l2.near_bytes", "l2.bytes", "l2.partitions"}
        for ladder, known, note in [
            ([16 * KI, 8 * MI, 256 * MI], set(), "No clear step: global L1 ends somewhere"),
            ([x for x in LADDER if x < 20 * MI], {"l1.bytes"}, "No step ends global L2"),
            ([x for x in LADDER if x < 30 * MI], {"l1.bytes", "l2.near_bytes"}, "stops before"),
            ([x for x in LADDER if x < 50 * MI], {"l1.bytes", "l2.near_bytes"}, "No step ends"),
            ([2**n for n in range(12, 30)], sizes - {"l2.partitions"}, "may hide a mixed plateau"),
            ([x for x in LADDER if x > MI], sizes - {"l1.bytes"}, "no level before L2"),
        ]:
            with self.subTest(note):
                run = self.map(curve(latency, 50 * MI, ladder))
                found = run["parameters"]
                self.assertEqual(sizes & set(found), known)
                self.assert_says(" ".join(run["notes"]), note)
                self.assertEqual(found["l2.latency_cycles"]["value"], 280)
                if "l2.bytes" in found:
                    self.assert_brackets(found["l2.bytes"], 50 * MI, 4)

    def test_neither_row_order_nor_a_second_curve_changes_the_map(self) -> None:
        rows, other = read(H100), card(20 * KI, 2 * MI, 2 * MI)
        first = self.map(rows)
        own = next(row for row in rows if row["experiment"] == "global/latency")
        cells = {
            name: own.get(name, "") for name in COLUMNS if name not in ("x", "value", "low", "high")
        }
        for second in (
            curve(other, 50 * MI, **cells | {"params": "carveout=228"}),
            curve(other, 50 * MI, **cells | {"variant": "atomic", "role": "candidate"}),
            curve(other, 50 * MI, LADDER[:20], **cells | {"experiment": "a/latency"}),
        ):
            for seed in range(3):
                mixed = second + rows
                random.Random(seed).shuffle(mixed)
                run = self.map(mixed)
                self.assertEqual(list(run["parameters"].items()), list(first["parameters"].items()))
                self.assertEqual(run["memory_map"], first["memory_map"])
                self.assert_says(str(run["notes"]), "the map uses global/latency chase.")

    def test_the_report_shows_the_same_map(self) -> None:
        run = self.map(read(H100))
        reported = json.loads(self.bench("report", "--json", str(H100)).stdout)["runs"][0]
        self.assertEqual(run, {key: reported[key] for key in run})
        self.bench("report", str(H100), "--out", "out", status=1, env={"PATH": "."})
        page = (self.folder / "out/index.html").read_text(encoding="utf-8")
        page = html.unescape(re.sub("<[^>]*>", " ", page))
        lines = self.bench("map", "--all", str(H100)).stdout.splitlines()
        table = [" ".join(line.split()) for line in lines if re.match(r"  \w+\.\w", line)]
        self.assertEqual([line.split()[0] for line in table], list(run["parameters"]))
        self.assert_says(page, *table, *run["notes"])

    def test_names_from_a_file_stay_text(self) -> None:
        rows = curve(card(KI, MI, MI), MI, space='My "own"', label=AWKWARD_LABEL)
        run = self.map(rows)
        self.assertEqual(run["label"], AWKWARD_LABEL)
        self.assertIn("my__own_.dram.latency_cycles", run["parameters"])

    def test_the_short_map_has_a_line_for_each_level_and_columns_for_each_card(self) -> None:
        text = self.bench("map", str(H100), str(H200)).stdout
        self.assertLessEqual(text.count("\n"), 30)
        self.assertRegex(text, "H100 .* H200\n")
        self.assert_says(
            text, "Shared memory 228 KiB 23.0 33335 228 KiB", "DRAM 79.2 GiB 681 3208 140 GiB"
        )
        names = [entry["name"] for entry in self.map(read(H100))["memory_map"]]
        self.assertEqual(len(set(names)), len(names))

    def test_a_rate_of_an_earlier_revision_does_not_stand_beside_a_later_one(self) -> None:
        rows = read(H200)
        for row in rows:
            row["revision"] = "99" if row["experiment"] == "shared/banks" else row["revision"]
        text = self.bench("map", str(H100), self.save("later.csv", rows)).stdout
        self.assert_says(text, "Shared memory 228 KiB 23.0 228 KiB 23.0 33", "681 3208 140 GiB")

    def test_a_run_without_levels_says_so(self) -> None:
        name = self.save("run.csv", [row for row in make_run() if not row["space"]])
        self.assert_says(self.bench("map", name).stdout, "No memory level was measured")

    def test_options_for_measuring_are_refused_with_a_file(self) -> None:
        result = self.bench("map", str(H100), "--out", "new.csv", status=2)
        self.assert_says(result.stderr, "--out is for measuring")

    def test_the_example_in_the_manual_runs(self) -> None:
        manual = (ROOT / "docs/map.md").read_text(encoding="utf-8")
        (example,) = re.findall(r"```python\n(.*?)```", manual, re.S)
        self.save("map.json", self.bench("map", "--json", str(RELEASED)).stdout)
        printed = subprocess.check_output([sys.executable, "-c", example], cwd=self.folder)
        self.assertEqual(printed.split(), [b"128", b"43"])


main()
