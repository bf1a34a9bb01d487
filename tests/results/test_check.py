"""bench check."""

import json
import re

from bench_case import BenchCase, main
from synthetic import Row, make_run, slow_down

NOISE = 0.015


def healthy(count: int) -> list[list[Row]]:
    return [make_run(card, NOISE) for card in range(count)]


def suspect(**overrides: object) -> list[Row]:
    return make_run(9, NOISE, **overrides)


class Check(BenchCase):
    def check(self, runs: list[list[Row]], *options: str, status: int = 1) -> str:
        return self.bench("check", *options, *self.save_all(runs), status=status).stdout

    def assert_verdict(self, run: list[Row], verdict: str, *reasons: str) -> None:
        """Both among peers and against a baseline."""
        status = int(verdict != "pass")
        among_peers = self.check([*healthy(3), run], status=status)
        self.assert_says(among_peers, "pass card0", "pass card1", "pass card2")
        alone = self.check([run], "--baseline", self.save("good.csv", make_run()), status=status)
        for text in (among_peers, alone):
            self.assert_says(text, f"{verdict} card9 node2 GPU-0009", *reasons)

    def test_128_noisy_cards_pass(self) -> None:
        text = self.check(healthy(128), "--expect", "128", status=0)
        self.assert_says(text, "128 pass, 0 fail, 0 incomplete", "% of DRAM peak")

    def test_a_tenth_slower_in_any_one_experiment_fails(self) -> None:
        for name in ("made/latency", "made/read", "made/search", "made/sine", "made/iterate"):
            with self.subTest(name):
                self.assert_verdict(slow_down(suspect(), 1.1, experiment=name), "FAIL", name)

    def test_one_slow_level_or_variant_fails(self) -> None:
        self.assert_verdict(slow_down(suspect(), 1.1, level="DRAM"), "FAIL", "made/read in DRAM")
        self.assert_verdict(slow_down(suspect(), 1.1, variant="tree"), "FAIL", "made/search tree")

    def test_one_stray_case_a_slow_host_or_a_fast_card_passes(self) -> None:
        self.assert_verdict(slow_down(suspect(), 1.5, variant="wide", x="4096"), "pass")
        self.assert_verdict(slow_down(suspect(), 3, flags="host-bound"), "pass")
        self.assert_verdict(slow_down(suspect(), 0.8), "pass")

    def test_a_few_cases_fail_only_by_a_gross_loss(self) -> None:
        few = {"experiment": "made/latency", "level": "L1+L2"}
        self.assert_verdict(slow_down(suspect(), 1.2, **few), "pass")
        self.assert_verdict(slow_down(suspect(), 2, **few), "FAIL", "made/latency in L1+L2")

    def test_latency_may_differ_as_it_does_between_healthy_cards(self) -> None:
        self.assert_verdict(slow_down(suspect(), 1.06, unit="cycles"), "pass")

    def test_a_narrow_link_fails_whichever_row_is_first(self) -> None:
        self.assert_verdict(suspect(pcie_width=8), "FAIL", "8 lanes, not 16")
        for width in ("", "16"):
            first, *rest = suspect(pcie_width=8)
            self.assert_verdict([first | {"pcie_width": width}, *rest], "FAIL", "8 lanes")

    def test_an_experiment_that_could_not_be_judged_is_incomplete(self) -> None:
        def spoilt(run: list[Row], **cells: str) -> list[Row]:
            return [row | cells if row["experiment"] == "made/sine" else row for row in run]

        self.assert_verdict(spoilt(suspect(), flags="host-bound"), "incomplete", "10 cases not")
        for cells in ({"flags": "contended"}, {"status": "failed", "value": ""}):
            baseline = self.save("bad.csv", spoilt(make_run(), **cells))
            text = self.check([suspect()], "--baseline", baseline)
            self.assert_says(text, "incomplete card9", "10 cases not judged", "made/sine")
        text = self.check([*(run[:19] for run in healthy(2)), suspect()])
        self.assert_says(text, "incomplete card9", "not judged")

    def test_a_pass_says_what_was_not_judged(self) -> None:
        baseline = self.save("part.csv", make_run()[19:])
        text = self.check([suspect()], "--baseline", baseline, status=0)
        self.assert_says(text, "19 cases not judged, as the baseline lacks them: made/latency")
        first, *rest = suspect()
        self.assert_verdict([first | {"flags": "host-bound"}, *rest], "pass", "1 case not judged")

    def test_the_order_of_a_cards_runs_does_not_matter(self) -> None:
        stopped = [make_run(card, run=f"early{card}")[:19] for card in range(2)]
        runs = [*stopped, *healthy(2), slow_down(suspect(), 2, experiment="made/sine")]
        for order in (runs, runs[::-1]):
            self.assert_says(self.check(order), "FAIL card9", "2 pass, 1 fail, 2 incomplete")

    def test_an_unreadable_file_hides_no_verdict(self) -> None:
        twice = make_run(5) + make_run(6) + slow_down(make_run(6), 2)
        bad = [self.save("empty.csv", ""), self.save("twice.csv", twice)]
        names = self.save_all([*healthy(3), slow_down(suspect(), 2)])
        result = self.bench("check", *bad, *names, status=2)
        self.assert_says(result.stderr, "empty.csv", "twice.csv:")
        self.assert_says(result.stdout, "3 pass, 1 fail, 0 incomplete. 2 files could not be read")

    def test_wrong_answers_fail_unless_the_behaviour_is_undefined(self) -> None:
        run = suspect()
        run[0] |= {"status": "failed", "value": "", "note": "checksum differs"}
        self.assert_verdict(run, "FAIL", "made/latency chase at 4 KiB (checksum differs)")
        for variant, verdict in (("synced", "FAIL"), ("lucky", "pass")):
            run = [row | {"value": "3"} if row["variant"] == variant else row for row in suspect()]
            self.assert_verdict(run, verdict)

    def test_missing_contended_or_revised_cases_are_incomplete(self) -> None:
        self.assert_verdict(suspect()[19:], "incomplete", "19 cases missing")
        self.assert_verdict(slow_down(suspect(flags="contended"), 2), "incomplete", "contended")
        self.assert_verdict(suspect(revision=2), "incomplete", "another revision")

    def test_a_figure_that_cannot_be_trusted_is_no_pass_and_no_standard(self) -> None:
        for flag, said in {"over-limit": "hardware allows", "unverified": "unverified"}.items():
            cells = {"flags": flag, "note": "its reason", "value": "7200"}
            run = [row | cells if row.get("level") == "DRAM" else row for row in suspect()]
            self.assert_verdict(run, "incomplete", said, "(its reason)")
            text = self.check([make_run()], "--baseline", self.save("bad.csv", run), status=0)
            self.assert_says(text, "12 cases not judged")

    def test_fewer_than_three_cards_of_a_model_are_incomplete(self) -> None:
        text = self.check([*healthy(2), suspect(gpu="Another GPU")])
        self.assert_says(text, "0 pass, 0 fail, 3 incomplete", "nothing to compare with")
        baseline = self.save("good.csv", make_run(gpu="Another GPU"))
        self.assert_says(self.check(healthy(1), "--baseline", baseline), "has no such model")

    def test_a_card_measured_twice_does_not_stand_in_for_a_missing_one(self) -> None:
        text = self.check([*healthy(3), suspect(uuid="GPU-0001")], "--expect", "4")
        self.assert_says(text, "4 pass", "Expected 4 cards, but the files hold 3")

    def test_json_has_each_verdict_with_its_reasons_and_notes(self) -> None:
        first, *rest = make_run(3, host="", uuid="")
        runs = [[first | {"flags": "host-bound"}, *rest], slow_down(suspect(), 2), make_run(4)[19:]]
        baseline = self.save("good.csv", make_run())
        found = json.loads(self.check(runs, "--json", "--baseline", baseline, "--expect", "4"))
        self.assertEqual((found["format"], found["missing_cards"]), (1, 1))
        passed, failed, _ = found["runs"]
        self.assertEqual([run["verdict"] for run in found["runs"]], ["pass", "fail", "incomplete"])
        self.assertEqual((passed["reasons"], len(passed["notes"])), ([], 1))
        self.assertFalse({"host", "uuid"} & set(passed))
        self.assertEqual((failed["label"], failed["uuid"]), ("card9", "GPU-0009"))
        self.assert_says(self.check(runs, "--baseline", baseline), *failed["reasons"])

    def test_failures_come_first(self) -> None:
        others = [make_run(card, gpu="Another GPU") for card in (5, 6, 7)]
        text = self.check(
            [*healthy(3), make_run(4)[19:], *others, slow_down(suspect(gpu="Another GPU"), 2)]
        )
        verdicts = re.findall(r"^(pass|FAIL|incomplete) ", text, re.MULTILINE)
        self.assertEqual(verdicts, ["FAIL", "incomplete"] + ["pass"] * 6)

    def test_a_node_that_lacks_a_card_is_named(self) -> None:
        self.assert_says(self.check(healthy(7), "--expect", "8"), "node1 has 3 cards instead of 4")
        self.assert_says(self.check(healthy(3), "--expect", "4"), "node0 has 3 cards instead of 4")
        for expected in ("8", "7"):
            self.assertNotIn("instead of", self.check(healthy(4), "--expect", expected))
        both = self.check(healthy(8), "--expect", "10")
        self.assert_says(both, "node0 has 4 cards instead of 5", "node1 has 4")
        found = json.loads(self.check(healthy(7), "--json", status=0))
        self.assertEqual(found["short_nodes"], [{"host": "node1", "cards": 3}])

    def test_only_the_chosen_experiments_are_judged_or_compared(self) -> None:
        runs = [*healthy(3), slow_down(suspect(), 2, experiment="made/sine")]
        self.check(runs, "--experiment", "*/READ,made/banks", status=0)
        self.assert_says(self.check(runs, "--suite", "made"), "FAIL card9")
        lacking = self.check([*healthy(3), suspect()[19:]], "--experiment", "made/latency")
        self.assert_says(lacking, "incomplete card9", "19 cases missing")
        names = self.save_all(runs)
        compared = self.bench("compare", "--experiment", "made/iterate", *names).stdout
        self.assert_says(compared, "made/iterate", "6 cases flagged host-bound")
        self.assertNotIn("made/sine", compared)
        for command in ("check", "compare"):
            refused = self.bench(command, "--experiment", "made/sime", *names, status=2)
            self.assert_says(refused.stderr, "Did you mean 'made/sine'")

    def test_the_tolerance_can_be_set(self) -> None:
        text = self.check([*healthy(3), slow_down(suspect(), 1.1)], "--tolerance", "15", status=0)
        self.assert_says(text, "4 pass")


main()
