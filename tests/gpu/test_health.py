"""`bench health` on the first GPU, which must be idle and sound. Takes the disguised bench."""

import json
import tempfile
from pathlib import Path

from gpu_case import GpuCase, busy_neighbour, main, run_bench


class Health(GpuCase):
    def assert_verdict(self, verdict: str, *phrases: str, **environment: object) -> None:
        with tempfile.TemporaryDirectory() as folder:
            out = str(Path(folder, "card.csv"))
            result = run_bench("health", "--device=0", "--json", "--out", out, **environment)
            self.assertEqual(run_bench("check", "--reference", "--json", out).stdout, result.stdout)
        (card,) = json.loads(result.stdout)["runs"]
        self.assertEqual((card["verdict"], result.returncode), (verdict, verdict != "pass"), card)
        for phrase in phrases:
            self.assertIn(phrase, " ".join(card["reasons"]))

    def test_an_idle_card_passes(self) -> None:
        self.assert_verdict("pass")

    def test_a_busy_neighbour_leaves_the_verdict_open(self) -> None:
        with busy_neighbour():
            self.assert_verdict("incomplete", "contended")

    def test_so_does_one_that_holds_most_memory(self) -> None:
        self.assert_verdict("incomplete", "health/memory", FREE_BYTES=12 << 30)
        self.assert_verdict("incomplete", "others use the card", FREE_BYTES=1 << 30)

    def test_a_flipped_bit_a_wrong_sm_and_a_slow_sm_are_named(self) -> None:
        self.assert_verdict(
            "fail",
            "bit 6 of the byte at offset 0x5000000d; wrong bits in all: 1",
            "l1 at SM 2 (wrong answer",
            *(f"{path} at SM 5 gives" for path in ("shared", "l1", "l2")),
            FLIPPED_BIT=0x5000000D * 8 + 6,
            WRONG_SM=2,
            SLOW_SM=5,
        )

    def test_the_counters_see_the_regions_come_from_dram(self) -> None:
        self.assert_sound(self.measure("--experiment health/memory --set patterns=2"))


if __name__ == "__main__":
    main()
