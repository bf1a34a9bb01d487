"""Tables, findings and the memory map follow from the rows."""

from bench_case import BenchCase, main
from synthetic import Row, make_run, slow_down


def only(experiment: str, **where: str) -> list[Row]:
    wanted = {"experiment": f"made/{experiment}"} | where
    return [row for row in make_run() if wanted.items() <= row.items()]


class Findings(BenchCase):
    def text(self, rows: list[Row]) -> str:
        return self.bench("report", "--text", self.save("run.csv", rows)).stdout

    def test_lines_fit_a_terminal_and_hold_no_escape_codes(self) -> None:
        rows = [row | {"variant": row["variant"] * 5, "note": "\x1b[31m"} for row in make_run()]
        text = self.text(rows)
        self.assertLessEqual(max(map(len, text.splitlines())), 100)
        self.assertNotIn("\x1b", text)

    def test_the_winner_follows_the_rows_and_is_never_the_reference(self) -> None:
        rows = only("search", params="dist=log queries=1000")
        text = self.text(rows)
        self.assert_says(text, "indexed (the indexed layout) is fastest everywhere", "4.0x")
        self.assert_says(text, "80% of gather", "sectors a lookup: 3.00 against 12.0")
        self.assertNotIn("queries=", text)
        text = self.text(slow_down(rows, 3, variant="indexed"))
        self.assert_says(text, "tree (the tree layout) is fastest everywhere")

    def test_a_difference_within_the_noise_is_a_tie(self) -> None:
        rows = slow_down(only("read"), 1.2, variant="wide")
        self.assert_says(self.text(rows), "wide is fastest")
        noisy = [row | {"high": str(float(row["value"]) * 1.1)} for row in rows]
        self.assertNotIn("is fastest", self.text(noisy))

    def test_a_fast_variant_is_named_with_its_error(self) -> None:
        self.assert_says(self.text(only("sine")), "max error 3.1e-07 to 0.1 against 8e-08")

    def test_a_variant_is_contrasted_with_its_counterpart(self) -> None:
        text = self.text(only("iterate", x="4096"))
        self.assert_says(text, "13x the speed of graph", "3.1x the speed of launch")
        mixed = slow_down(only("iterate"), 9, variant="resident")
        self.assert_says(self.text(mixed), "speed of graph, and is ahead up to elements=16Ki")

    def test_an_index_pays_for_itself(self) -> None:
        # 90 us, at 1/16 - 1/64 ns saved a lookup.
        rows = only("search", params="dist=sorted queries=1000")
        self.assert_says(self.text(rows), "use indexed", "after 1.92M lookups against global")
        slow = slow_down(slow_down(rows, 9, variant="indexed"), 9, variant="tree")
        self.assert_says(self.text(slow), "use global: no index is faster")

    def test_undefined_behaviour_is_not_ranked_or_called_safe(self) -> None:
        text = self.text(only("hazards"))
        self.assert_says(text, "racy is undefined behaviour, and got 17%", "proves nothing")
        self.assertNotIn("fastest", text)

    def test_what_went_wrong_is_named(self) -> None:
        rows = only("sine")
        rows[0] |= {"status": "failed", "value": "", "note": "element 7 differs"}
        rows[3] |= {"evidence": "refuted", "expected": "no local traffic"}
        self.assert_says(
            self.text(rows + only("search")),
            "FAILED: exact at magnitude=3.14: element 7 differs",
            "refute fast at magnitude=1000: no local traffic",
            "Skipped constant from keys=1M up: the table does not fit",
        )

    def test_the_map_has_each_plateau_and_no_mixed_level(self) -> None:
        memory_map = self.text(make_run()).split("Memory map")[1]
        self.assert_says(
            memory_map,
            "global L1 30.0 15.0 30000 93.8% 128 KiB L2 250 125 8000 8 MiB",
            "500 250 32 MiB DRAM 700 350 2850 95.0% shared",
        )
        self.assertNotIn("+", memory_map)

    def test_cache_hits_are_not_credited_to_dram(self) -> None:
        # The second is within a tie of the 2820 GB/s that DRAM delivered, and still not the best.
        for helped in ({"value": "3300"}, {"value": "2870", "peak_pct": "94"}):
            with self.subTest(**helped):
                rows = only("read")
                rows[-1] |= helped
                self.assert_says(self.text(rows).split("Memory map")[1], "DRAM 2850 95.0%")

    def test_without_counters_l1_hits_are_not_credited_to_l2(self) -> None:
        rows = [row | {"flags": "inferred"} for row in slow_down(only("read"), 0.5, x=str(2**20))]
        self.assert_says(self.text(rows).split("Memory map")[1], "L2 8000", "inferred")

    def test_no_capacity_is_claimed_without_a_step(self) -> None:
        self.assertNotIn("KiB", self.text(only("latency", level="L1")).split("Memory map")[1])
        self.assertNotIn("Memory map", self.text(only("sine")))


main()
