"""Tables, findings and the memory map follow from the rows."""

import json

from bench_case import BenchCase, main
from synthetic import Row, make_run, slow_down


def only(experiment: str, **where: str) -> list[Row]:
    wanted = {"experiment": f"made/{experiment}"} | where
    return [row for row in make_run() if wanted.items() <= row.items()]


def marked(rows: list[Row], cells: Row, **where: str) -> list[Row]:
    return [row | cells if where.items() <= row.items() else row for row in rows]


class FindingCase(BenchCase):
    def text(self, rows: list[Row]) -> str:
        return self.bench("report", "--text", self.save("run.csv", rows)).stdout

    def answer(self, rows: list[Row], analysis: str = "") -> str:
        """With the details after it, each behind a star."""
        declared = {"analysis": analysis} if analysis else {}
        name = self.save("run.csv", [row | declared for row in rows])
        (run,) = json.loads(self.bench("report", "--json", name).stdout)["runs"]
        ((experiment, answer),) = run["answers"].items()
        return " * ".join([answer, *run["experiments"][experiment]["details"]])


class Findings(FindingCase):
    def test_lines_fit_a_terminal_and_hold_no_escape_codes(self) -> None:
        rows = [row | {"variant": row["variant"] * 5, "note": "\x1b[31m"} for row in make_run()]
        text = self.text(rows)
        self.assertLessEqual(max(map(len, text.splitlines())), 100)
        self.assertNotIn("\x1b", text)

    def test_the_winner_follows_the_rows_and_is_never_the_reference(self) -> None:
        rows = only("search", params="dist=log queries=1000")
        self.assert_says(self.answer(rows), "indexed is fastest, at 4.0 times the speed of global")
        self.assertNotIn("queries=", self.text(rows))
        self.assert_says(self.answer(slow_down(rows, 3, variant="indexed")), "tree is fastest")
        self.assert_says(self.answer(rows, "ranking global ldg"), "The variants tie")
        self.assert_says(self.answer(rows, "ranking tree ldg"), "Nothing beats tree. Beside ldg")
        self.assert_says(
            self.answer(only("search")),
            "The best is tree with dist=clustered, and indexed with dist=log or dist=sorted.",
        )

    def test_one_of_a_unit_is_singular(self) -> None:
        for unit, said in {"addresses": "address", "live values": "live value", "us": "us"}.items():
            rows = [row | {"x_unit": unit} for row in only("banks", x="1")]
            declared = [row | {"quantity": "bandwidth", "better": "higher"} for row in rows]
            self.assertEqual(self.answer(declared, "values|measured: {a:x}"), f"1 {said}")

    def test_a_duel_has_four_outcomes(self) -> None:
        script = (
            "duel wide narrow|better: by {gain}|mixed: {ahead}, not {behind}|tie: tie|worse: {loss}"
        )
        rows = only("read")
        self.assertEqual(self.answer(rows, script), "by 1.25")
        self.assertEqual(self.answer(slow_down(rows, 1.25, variant="wide"), script), "tie")
        self.assertEqual(self.answer(slow_down(rows, 2.5, variant="wide"), script), "2.0")
        self.assertEqual(
            self.answer(slow_down(rows, 2, variant="wide", level="DRAM"), script),
            "up to 64 MiB, not from 128 MiB up",
        )

    def test_a_difference_within_the_noise_or_the_margin_is_a_tie(self) -> None:
        rows = slow_down(only("read"), 1.2, variant="wide")
        self.assert_says(self.answer(rows), "wide is fastest")
        self.assert_says(self.answer(rows, "duel wide narrow margin 5%"), "wide and narrow tie")
        noisy = [row | {"high": str(float(row["value"]) * 1.1)} for row in rows]
        self.assert_says(self.answer(noisy), "The variants tie")

    def test_a_fast_variant_is_named_with_its_error(self) -> None:
        self.assert_says(self.answer(only("sine")), "fast is fastest", "with errors of up to 0.1")

    def test_filters_take_words_numbers_and_ranges(self) -> None:
        for where, expected in {
            "dist=log keys=8K": "keys 8000",
            "dist=log keys=..2M": "keys 1M",
            "dist=nothing,sorted": "keys 1M",
            "keys=2K..9K queries=1K dist=log": "keys 8000",
            "dist=lo": "none",
            "absent=1": "none",
        }.items():
            with self.subTest(where):
                script = f"values where {where}|measured: {{a:at}}|missing: none"
                self.assertEqual(self.answer(only("search"), script), expected)

    def test_findings_join_stand_in_and_give_at_most_four_details(self) -> None:
        script = (
            "duel fast nobody|else values fast|measured: A[ {a:build_us}][ {a:registers}].|"
            "else values|measured: unused|and values|measured: {a:build_us}|measured: B."
        )
        details = "".join(f"|detail values|measured: {number}" for number in range(6))
        self.assertEqual(self.answer(only("sine"), script + details), "A 16. B. * 0 * 1 * 2 * 3")
        self.assert_says(self.answer(only("sine"), "duel fast nobody"), "Not answered")

    def test_an_analysis_of_a_later_release_costs_only_itself(self) -> None:
        rows = [row | {"analysis": "cost exact|detail clairvoyance"} for row in only("sine")]
        self.assert_says(self.text(rows), "8.3 times slower", "needs a newer bench")

    def test_an_index_pays_for_itself(self) -> None:
        # 90 us, at 1/16 - 1/64 ns saved per lookup.
        rows, script = only("search", params="dist=sorted queries=1000"), "payback of build_us"
        self.assert_says(self.answer(rows, script), "after 1.92 million lookups, against global")
        slow = slow_down(slow_down(rows, 9, variant="indexed"), 9, variant="tree")
        self.assert_says(self.answer(slow, script), "no set-up pays: global")

    def test_undefined_behaviour_is_not_ranked_or_called_safe(self) -> None:
        self.assertEqual(self.answer(only("hazards")), "racy gets up to 17% wrong.")
        lucky = [row for row in only("hazards") if row["variant"] != "racy"]
        self.assert_says(self.answer(lucky), "lucky got nothing wrong this time, which proves")

    def test_what_went_wrong_is_named(self) -> None:
        rows = only("sine")
        rows[0] |= {"status": "failed", "value": "", "note": "element 7 differs"}
        rows[3] |= {"evidence": "refuted", "expected": "no local traffic"}
        self.assert_says(
            self.text(rows + only("search")),
            "FAILED: exact at magnitude 3.14: element 7 differs",
            "refute fast at magnitude 1000: no local traffic",
            "- Skipped constant from keys 1M up: the table does not fit",
        )
        short = self.bench("report", "run.csv").stdout
        self.assert_says(short, "! 1 case FAILED, 1 case refuted by the counters")

    def test_the_map_has_each_plateau_and_no_mixed_level(self) -> None:
        memory_map = self.text(make_run()).split("Memory map")[1]
        self.assert_says(
            memory_map,
            "global L1 30.0 15.0 30000 93.8% 128 KiB to 256 KiB L2 250 125 8000 8 MiB to 16 MiB",
            "L2, far hits and DRAM 500 250 32 MiB to 64 MiB DRAM 700 350 2850 95.0% shared",
        )
        self.assertNotIn("+", memory_map)

    def test_cache_hits_are_not_credited_to_dram(self) -> None:
        # The second is within a tie of the 2820 GB/s that DRAM delivered, and still not the best.
        for helped in ({"value": "3300"}, {"value": "2870", "peak_pct": "94"}):
            with self.subTest(**helped):
                rows = only("read")
                rows[-1] |= helped
                self.assert_says(self.text(rows).split("Memory map")[1], "DRAM 2850 95.0%")

    def test_a_cache_is_credited_only_with_what_it_served(self) -> None:
        counted = {"work": "3200", "l1_sectors": "100", "dram_read_bytes": "32"}
        shares = {"L1": {"l1_hit_pct": "98"}, "L2": {"l2_sectors": "97"}}
        rows = [row | counted | shares.get(row["level"], {}) for row in only("read")]
        self.assert_says(self.text(rows).split("Memory map")[1], "L1 29400 91.9%", "L2 7680")

    def test_contended_rows_are_left_out_of_the_map(self) -> None:
        rows = [row | {"flags": "contended"} for row in only("read", level="L2")]
        memory_map = self.text(rows + only("read", level="DRAM")).split("Memory map")[1]
        self.assert_says(memory_map, "DRAM 2850", f"leaves out {len(rows)} contended rows")
        self.assertNotIn("8000", memory_map)

    def test_an_axis_left_out_of_params_can_still_be_filtered_and_named(self) -> None:
        usual = [row | {"default_params": "stages=2"} for row in only("iterate")]
        rows = usual + [row | {"params": "stages=4"} for row in only("iterate")]
        self.assertNotIn("Not answered", self.answer(rows, "duel graph launch where stages=2"))
        self.assertIn("stages=2", self.text(rows))

    def test_without_counters_l1_hits_are_not_credited_to_l2(self) -> None:
        rows = [row | {"flags": "inferred"} for row in slow_down(only("read"), 0.5, x=str(2**20))]
        self.assert_says(self.text(rows).split("Memory map")[1], "L2 8000", "inferred")

    def test_no_capacity_is_claimed_without_a_step(self) -> None:
        table, notes = self.text(only("latency", level="L1")).split("Memory map")[1].split("* ")
        self.assertNotIn("KiB", table)
        self.assert_says(notes, "No step ends global L1, which holds at least 128 KiB.")
        self.assertNotIn("Memory map", self.text(only("sine")))


FAILED = {"status": "failed", "value": "", "note": "element 7 differs"}
OVER_LIMIT = {"flags": "over-limit", "note": "240% of the limit of DRAM"}
UNVERIFIED = {"flags": "unverified", "note": "the output is all zero"}
FAULTS = {
    "FAILED at keys 1000: element 7 differs.": FAILED,
    "is faster than the hardware allows at keys 1000: 240% of the limit of DRAM.": OVER_LIMIT,
}


class FalseWins(FindingCase):
    SEARCH = only("search", params="dist=log queries=1000")

    def test_a_fault_at_one_point_bars_a_variant_from_every_contest(self) -> None:
        for said, cells in FAULTS.items():
            rows = marked(self.SEARCH, cells, variant="indexed", x="1000")
            for analysis, start in {
                "ranking": "tree is fastest",
                "ranking where keys=1M..": "tree is fastest",
                "duel indexed global": "Not answered. indexed",
                "duel global indexed": "Not answered. indexed",
                "payback of build_us": "At keys 128Mi, tree has paid",
            }.items():
                with self.subTest(said=said, analysis=analysis):
                    answer = self.answer(rows, analysis)
                    self.assertRegex(answer, f"^{start}")
                    self.assertRegex(answer, f"indexed {said}$")

    def test_an_unverified_case_is_neither_winner_nor_rival(self) -> None:
        rows = marked(self.SEARCH, UNVERIFIED, variant="indexed")
        self.assert_says(
            self.answer(rows), "tree is fastest", "indexed is unverified: the output is all zero."
        )
        rows = marked(only("read"), UNVERIFIED, variant="narrow")
        for analysis in ("", "duel wide narrow", "duel narrow wide"):
            self.assertNotRegex(self.answer(rows, analysis).split(" * ")[0], "fast|beats|tie")

    def test_a_lone_unverified_variant_keeps_its_figures(self) -> None:
        rows = marked(only("read", variant="narrow"), UNVERIFIED)
        self.assert_says(self.answer(rows), "narrow gives 2280 GB/s. narrow is unverified: the")
        self.assert_says(self.answer(rows, "drop"), "narrow gives 12000 GB/s at 256 KiB")

    def test_variants_share_a_reason_and_many_are_counted(self) -> None:
        answer = self.answer(marked(only("sine"), UNVERIFIED))
        self.assert_says(answer, "exact and fast are unverified: the output is all zero.")
        rows = [row | FAILED | {"note": f"{row['variant']} is off"} for row in self.SEARCH]
        self.assertRegex(self.answer(rows), r"^Not answered\. (\w+ FAILED: \w+ is off\. ){3}3 more")

    def test_text_and_page_name_the_variant_in_the_answer(self) -> None:
        rows = marked(self.SEARCH, FAILED, variant="indexed", x="1000")
        answer = self.answer(rows).split(" * ")[0]
        self.assert_says(self.bench("report", "run.csv").stdout, answer)
        self.bench("report", "run.csv", "--out", "out", status=1, env={"PATH": "."})
        self.assertIn(f"<span class=answer>{answer}", (self.folder / "out/index.html").read_text())

    def test_compare_names_no_such_variant_the_best(self) -> None:
        first = self.save("first.csv", slow_down(self.SEARCH, 3, variant="indexed"))
        sound = self.bench("compare", first, self.save("other.csv", self.SEARCH)).stdout
        self.assert_says(sound, "indexed instead of tree")
        spoilt = [marked(self.SEARCH, c, variant="indexed", x="1000") for c in FAULTS.values()]
        for rows in (*spoilt, marked(self.SEARCH, UNVERIFIED, variant="indexed")):
            text = self.bench("compare", first, self.save("other.csv", rows)).stdout
            self.assert_says(text, "The best variant does not change")

    def test_the_map_has_no_such_rate(self) -> None:
        for cells in (OVER_LIMIT, UNVERIFIED):
            rows = marked(only("read"), cells | {"value": "7200"}, variant="wide", level="DRAM")
            (run,) = json.loads(self.bench("map", "--json", self.save("r.csv", rows)).stdout)[
                "runs"
            ]
            self.assertEqual(run["parameters"]["dram.read_gbs"]["value"], 2280)
            self.assertEqual(run["notes"], [f"The map leaves out 4 {cells['flags']} rows."])

    def test_no_parameter_is_read_from_a_rate_over_the_limit(self) -> None:
        rows = marked(only("read"), {"analysis": "values wide as own.gbs"})
        self.assertIn("own.gbs", self.bench("map", "--all", self.save("run.csv", rows)).stdout)
        rows = marked(rows, OVER_LIMIT, variant="wide", x=str(2**30))
        text = self.bench("map", "--all", self.save("run.csv", rows)).stdout
        self.assertNotIn("own.gbs", text)
        self.assert_says(text, "leaves out made/read")

    def test_the_first_release_had_no_flag_for_such_a_rate(self) -> None:
        name = self.save("old.csv", slow_down(self.released_rows(), 0.4, level="DRAM", unit="GB/s"))
        (run,) = json.loads(self.bench("map", "--json", name).stdout)["runs"]
        self.assertLess(run["parameters"].get("dram.read_gbs", {"value": 0})["value"], 3400)
        text = self.bench("check", "--baseline", name, name, status=1).stdout
        self.assert_says(text, "1 incomplete", "faster than the hardware allows")


main()
