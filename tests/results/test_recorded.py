"""Real runs, with their real noise, can be compared and checked."""

import random

from bench_case import H100, H200, REPEAT, BenchCase, main, read
from synthetic import Row, slow_down

HANDOFF = "--experiment=texture/handoff"


def case_of(row: Row) -> tuple[str, ...]:
    return tuple(row[name] for name in ("experiment", "variant", "x", "params"))


def simulate(first: list[Row], second: list[Row], card: int) -> list[Row]:
    """A card whose every case is off by what that case moved between the real runs, either way."""
    generator = random.Random(card)
    again = {case_of(row): float(row["value"] or 0) for row in second}
    rows = []
    for row in first:
        value, other = float(row["value"] or 0), again.get(case_of(row), 0)
        factor = (other / value) ** generator.choice((-1, 1)) if value and other else 1
        rows += slow_down([row | {"run": f"run{card}", "label": f"card{card}"}], factor)
    return rows


class Recorded(BenchCase):
    def test_two_models_can_be_compared(self) -> None:
        self.assert_says(
            self.bench("compare", str(H100), str(H200)).stdout, "DRAM peak", "global/stream"
        )

    def test_two_runs_of_a_healthy_card_pass(self) -> None:
        for baseline, run in ((H100, REPEAT), (REPEAT, H100)):
            result = self.bench("check", "--baseline", str(baseline), str(run))
            self.assert_says(result.stdout, "1 pass")

    def test_a_longer_gap_between_launches_is_forgiven_but_not_more(self) -> None:
        baseline = [row for row in read(H100) if row["experiment"] == "texture/handoff"]
        for added_us, status in ((0.35, 0), (1.5, 1)):
            run = []
            for row in baseline:
                time_us = float(row["time_us"])
                changed = {"run": "other", "time_us": str(time_us + added_us)}
                run += slow_down([row | changed], 1 + added_us / time_us)
            names = self.save_all([baseline, run])
            self.bench("check", HANDOFF, "--baseline", *names, status=status)

    def test_short_launches_do_not_hide_a_loss_in_the_long_ones(self) -> None:
        baseline = [row for row in read(H100) if row["experiment"] == "texture/handoff"]
        for factor, status, words in ((1.04, 0, "1 pass"), (1.08, 1, "in long launches")):
            run = slow_down([row | {"run": "other"} for row in baseline], factor)
            result = self.bench(
                "check", HANDOFF, "--baseline", *self.save_all([baseline, run]), status=status
            )
            self.assert_says(result.stdout, words)

    def test_128_cards_with_the_real_noise_pass(self) -> None:
        first, second = read(H100), read(REPEAT)
        names = [self.save(f"{card}.csv", simulate(first, second, card)) for card in range(128)]
        self.assert_says(self.bench("check", "--expect", "128", *names).stdout, "128 pass")

    def test_a_tenth_slower_in_any_one_experiment_fails(self) -> None:
        run = read(REPEAT)
        judged = [row for row in run if row["value"] and "host-bound" not in row["flags"]]
        judged = [row for row in judged if row["level"] != "PCIe"]
        for name in sorted({row["experiment"] for row in judged if row["unit"] != "%"}):
            with self.subTest(name):
                slow = self.save("slow.csv", slow_down(run, 1.1, experiment=name))
                result = self.bench("check", "--baseline", str(H100), slow, status=1)
                self.assert_says(result.stdout, "FAIL", name)


main()
