"""How `bench health` takes the memory of a fake GPU."""

import json

from bench_case import main
from fake_case import FakeCase


class TakingAllMemory(FakeCase):
    def verdict(self, *options: str, status: int = 0, **fake: str) -> tuple[str, str]:
        self.last = self.command(
            "health", "--json", "--out=out.csv", *options, status=status, **fake
        )
        (card,) = json.loads(self.last.stdout)["runs"]
        return card["verdict"], " ".join(card["reasons"])

    def test_a_driver_that_clears_memory_slowly_has_not_hung(self) -> None:
        # All memory takes 2.4 s.
        self.assertEqual(self.verdict("--timeout=1", gib_seconds="0.15"), ("pass", ""))

    def test_one_that_never_answers_has(self) -> None:
        for call in ("map *", "unmap *"):
            verdict, reasons = self.verdict("--timeout=1", status=1, hang=call)
            self.assertEqual(verdict, "fail")
            self.assert_says(reasons, "health/memory", "timed out")

    def test_a_card_without_mapping_is_tested_all_the_same(self) -> None:
        verdict, reasons = self.verdict(status=1, no_mapping="1", flipped_bit=str(15 << 33))
        self.assertEqual(verdict, "fail")
        self.assert_says(reasons, "offset 0x3c0000000")

    def test_what_windows_serves_from_the_host_is_not_slow_dram(self) -> None:
        card = {"display": "1", "free_mib": "15000", "resident_mib": "12900"}
        self.assertEqual(self.verdict(**card, kernel="6.6-microsoft-standard-WSL2"), ("pass", ""))
        self.assertEqual(self.verdict(status=1, **card)[0], "fail")

    def test_a_neighbour_keeps_its_memory_and_the_card_does_not_fail(self) -> None:
        for fake in [{"processes": "2"}, {"free_mib": "14000", "processes": "0"}]:
            with self.subTest(fake):
                verdict, reasons = self.verdict(status=1, **fake)
                self.assertEqual(verdict, "incomplete")
                self.assert_says(reasons, "others use the card")
                flags = self.last.column("flags", experiment="health/memory")
                self.assertEqual(flags, ["no-memory shared-card"] * 32)
                self.assertEqual(self.last.starting("map"), [])

    def test_a_small_part_of_the_memory_does_not_stand_for_all(self) -> None:
        self.assertEqual(self.verdict(status=1, context_mib="13000")[0], "incomplete")
        self.assertEqual(set(self.last.column("flags", experiment="health/memory")), {"no-memory"})


main()
