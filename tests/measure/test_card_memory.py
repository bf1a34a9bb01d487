"""`bench health` on fake GPUs that are shared, slow to allocate, or numbered with gaps."""

import json

from bench_case import main
from fake_case import FakeCase


class CardCase(FakeCase):
    def verdict(self, *options: str, status: int = 0, **fake: str) -> tuple[str, str]:
        self.last = self.command(
            "health", "--json", "--out=out.csv", *options, status=status, **fake
        )
        (card,) = json.loads(self.last.stdout)["runs"]
        return card["verdict"], " ".join(card["reasons"])


class SmIdentifiers(CardCase):
    def test_gaps_leave_no_sm_untested(self) -> None:
        self.assertEqual(self.verdict(sm_gap="7"), ("pass", ""))
        tested = {int(event.split()[2]) for event in self.last.starting("test SM")}
        self.assertEqual(tested, {sm + sm // 7 for sm in range(100)})

    def test_a_fault_past_the_number_of_sms_is_found(self) -> None:
        verdict, reasons = self.verdict(status=1, sm_gap="7", wrong="test SM 113 l1")
        self.assertEqual(verdict, "fail")
        self.assert_says(reasons, "l1 at SM 99")


class TakingAllMemory(CardCase):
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
