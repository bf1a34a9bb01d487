"""`bench health` on a node of fake GPUs, with the real descriptors of kernels/health/."""

import itertools
import json
import os
import shlex
import signal
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from bench_case import AWKWARD_LABEL, BENCH, main
from fake_case import FakeCase
from synthetic import ROOT

GIB = 1 << 30
FAULTY = 5
BUSY = "CUDA-capable device(s) is/are busy or unavailable"
ECC = "uncorrectable ECC error encountered"


class HealthCase(FakeCase):
    def judge(self, *options: str, status: int, **fake: str) -> list[dict[str, Any]]:
        """Also holds the verdicts against those that `check` gives for the saved rows."""
        fake = {"trace": os.devnull} | fake  # listing the events takes half of the time
        self.last = self.command(
            "health", "--json", "--out", "out.csv", *options, status=status, **fake
        )
        saved = self.bench("check", "--reference", "--json", "out.csv", status=min(status, 1))
        self.assertEqual(saved.stdout, self.last.stdout)
        return json.loads(self.last.stdout)["runs"]

    def assert_card(self, card: dict[str, Any], verdict: str, *phrases: str) -> None:
        self.assertEqual(card["verdict"], verdict, card)
        self.assertEqual(bool(card["reasons"]), verdict != "pass", card)
        self.assert_says(" ".join(card["notes" if verdict == "pass" else "reasons"]), *phrases)

    def one_card(self, verdict: str, *phrases: str, **fake: str) -> None:
        (card,) = self.judge(status=int(verdict != "pass"), **fake)
        self.assert_card(card, verdict, *phrases)

    def one_of_eight(self, verdict: str, *phrases: str, timeout: int = 30, **fake: str) -> None:
        fake = {"gpus": "8", "card": str(FAULTY)} | fake
        cards = self.judge(f"--timeout={timeout}", status=1, **fake)
        self.assertEqual([card["label"] for card in cards], [f"F100 #{n}" for n in range(8)])
        faulty = cards.pop(int(fake["card"]))
        self.assertEqual(faulty["uuid"], f"GPU-fa4e{fake['card']}-0000")
        self.assert_card(faulty, verdict, *phrases)
        for card in cards:
            self.assertEqual((card["verdict"], card["notes"]), ("pass", []))


class SoundCards(HealthCase):
    def test_each_gets_a_line_and_a_file(self) -> None:
        run = self.command("health", gpus="3")
        self.assert_says(run.stdout, "3 cards, against the hardware's limits", "3 pass, 0 fail")
        self.assertEqual(len(self.files()), 3)
        again = self.bench("check", "--reference", *self.files()).stdout
        self.assertEqual(sorted(again.splitlines()), sorted(run.stdout.splitlines()))

    def test_only_the_declared_cases_run_and_without_counters(self) -> None:
        self.one_card("pass", trace="trace")
        self.assertEqual(self.last.column("variant", experiment="global/read"), ["wide"] * 2)
        self.assertEqual(self.last.column("x", experiment="transfer/copy"), ["16777216"] * 2)
        self.assertEqual(self.last.column("x", variant="l1"), [str(sm) for sm in range(100)])
        self.assertEqual(self.last.starting("open"), ["open 0"])
        self.assertEqual(set(self.last.column("driver_version")), {"v580.10"})

    def test_each_pattern_covers_nearly_all_memory_before_any_is_read(self) -> None:
        self.one_card("pass", trace="trace")
        passes = itertools.groupby(self.last.starting("write", "check"), lambda event: event[:15])
        writes = [[event.split() for event in events] for kind, events in passes if "write" in kind]
        self.assertEqual([events[0][2] for events in writes], list("543210"))
        for events in writes:
            starts, sizes = ([int(event[at]) for event in events] for at in (4, 6))
            self.assertEqual(starts, [0, *itertools.accumulate(sizes)][:-1])
            self.assertGreater(sum(sizes), 0.98 * 16 * GIB)

    def test_transfers_take_turns(self) -> None:
        self.judge(status=0, gpus="8", trace="trace")
        turns = [turn for turn, _ in itertools.groupby(self.last.starting("timed transfer"))]
        self.assertEqual((len(turns), len(set(turns))), (16, 16))

    def test_one_card_can_be_chosen_and_named(self) -> None:
        (card,) = self.judge("--device", "GPU-fa4e2", "--label", AWKWARD_LABEL, status=0, gpus="4")
        self.assertEqual((card["label"], card["uuid"]), (AWKWARD_LABEL, "GPU-fa4e2-0000"))
        self.assertNotIn("uuid", self.judge("--anonymous", status=0)[0])

    def test_a_missing_card_is_counted(self) -> None:
        run = self.command("health", "--expect", "8", status=1, gpus="7")
        self.assert_says(run.stdout, "7 pass", "Expected 8 cards")

    def test_the_list_marks_what_runs_on_request(self) -> None:
        self.assertEqual(self.command("list", "*").stdout.count("Runs only on request"), 2)
        listed = json.loads(self.command("list", "--json").stdout)["experiments"]
        marked = {entry["name"] for entry in listed if entry["runs_on_request"]}
        self.assertEqual(marked, {"health/sms", "health/memory"})

    def test_a_full_run_leaves_out_what_runs_on_request(self) -> None:
        self.assertEqual(set(self.measure().column("suite")), {"global", "transfer"})
        run = self.measure("--suite health --counters off", slow="check region 7")
        self.assert_says(run.stdout, "32 regions held every pattern", "The slowest is region-7")
        self.assert_says(run.stdout, "an SM reads 100 to 110 GB/s from L2")


class Faults(HealthCase):
    def test_one_flipped_bit(self) -> None:
        place = "bit 3 of the byte at offset 0x24000000d; wrong bits in all: 1"
        bit = str(0x24000000D * 8 + 3)
        self.one_of_eight("fail", "1 case failed", "region-18", place, flipped_bit=bit)
        # In each pattern, and in a timed read.
        for read in (2, 3, 4, 5, 6, 10):
            self.one_card("fail", place, flipped_bit=bit, flipped_read=str(read))

    def test_a_stuck_bit_whatever_its_value(self) -> None:
        for value in "01":
            place = "bit 1 of the byte at offset 0x1000"
            self.one_card("fail", "region-0", place, stuck_bit=str(0x1000 * 8 + 1), stuck_at=value)

    def test_two_addresses_of_one_cell(self) -> None:
        self.one_card("fail", "region-2", "offset 0x4000000", aliased_byte=str(GIB))

    def test_one_slow_sm(self) -> None:
        self.one_of_eight("fail", "1 of 100 is far slower", "l2 at SM 77", slow="test SM 77 l2")
        self.one_card("pass", slow="test SM 77 *", slowdown="1.2")

    def test_an_sm_is_not_blamed_for_the_clock_of_the_card(self) -> None:
        self.one_card("fail", "SM 99", slow="test SM 99 *")
        rows = [row | {"clock_mhz": "1000"} if row["x"] == "99" else row for row in self.last.rows]
        self.bench("check", "--reference", self.save("slow-clock.csv", rows))

    def test_a_clock_that_drops_in_mid_sweep_is_measured_by_the_kernel(self) -> None:
        for sms in ("9?", "[3-9]?"):
            self.one_card("pass", "at a far lower clock", low_clock=f"test SM {sms} *")
        self.one_card("fail", "SM 95", low_clock="test SM 9? *", slow="test SM 95 *")

    def test_loads_see_each_bit_at_both_values(self) -> None:
        for bit, value in itertools.product(("0", "29", "30"), "01"):
            self.one_card("fail", f"0x{1 << int(bit):08x}", stuck_load=bit, stuck_at=value)

    def test_a_link_that_is_slow_for_no_known_reason(self) -> None:
        slow = {"slow": "* transfer *", "slowdown": "100"}
        self.one_card("fail", "any sound link", no_nvml="1", **slow)
        self.one_card("incomplete", "the host link was not judged", slow_host="1", **slow)

    def test_a_file_that_was_cut_short_hides_no_fault(self) -> None:
        self.one_card("fail", "region-31", slow="check region 31")
        cut = self.save("cut.csv", self.last.rows[:-1])
        self.assert_says(self.bench("check", "--reference", cut, status=1).stdout, "cut short")

    def test_one_wrong_sm(self) -> None:
        self.one_of_eight("fail", "shared at SM 41", "0x00000400", wrong="test SM 41 shared")

    def test_an_sm_that_gets_no_work(self) -> None:
        self.one_card("incomplete", "3 cases not tested", "SM 9", idle="test SM 9 *")

    def test_one_slow_region(self) -> None:
        self.one_of_eight("fail", "region-30 gives 1800 GB/s", "3600", slow="check region 30")

    def test_slow_dram_and_a_slow_link(self) -> None:
        self.one_card("fail", "DRAM reaches 45%", slow="@(read|check) *")
        self.one_card("fail", "direction=to-host reaches", slow="* transfer 1 *", slowdown="10")
        self.one_card("pass", slow="* transfer *")

    def test_a_card_that_is_lost_in_or_after_a_case(self) -> None:
        self.one_of_eight("fail", "an illegal memory access", fault="check region 4")
        self.one_of_eight("fail", "global/read", "process died", crash="release 2684?????")
        self.one_of_eight("fail", "health/memory", "process died", crash="release 1??????????")

    def test_a_card_that_cannot_be_opened(self) -> None:
        for card in "05":
            cause = "could not be opened: invalid argument"
            self.one_of_eight("incomplete", cause, refusal="open *", card=card)
        (card,) = self.judge(status=3, code="0")
        self.assert_card(card, "incomplete", "could not be opened")

    def test_a_card_that_is_lost_while_opening(self) -> None:
        self.one_of_eight("fail", "opened: the measuring process died", crash="open *")
        self.one_of_eight("fail", "opened: an illegal memory access", fault="open *")

    def test_a_card_that_is_taken_is_not_unusable(self) -> None:
        for cause in (BUSY, "out of memory"):
            self.one_card("incomplete", cause, open_error=cause)

    def test_nvml_is_asked_about_a_card_that_does_not_open(self) -> None:
        self.one_card("fail", "remapping has failed", open_error=BUSY, report="remap_failed=1")

    def test_an_ecc_error_that_keeps_a_card_from_opening(self) -> None:
        self.one_of_eight("fail", ECC, open_error=ECC, report="ecc_uncorrected=0")
        (card,) = self.judge(status=3, open_error=ECC, no_nvml="1")
        self.assert_card(card, "fail", ECC)

    def test_a_card_that_cannot_even_be_described(self) -> None:
        sound, unknown = self.judge(status=1, gpus="2", crash="find 1")
        self.assert_card(sound, "pass")
        self.assert_card(unknown, "fail", "being opened")
        row = self.last.row(label="unknown GPU #1", status="failed")
        self.assertEqual((row["sm_count"], row["driver"], row["uuid"]), ("", "", ""))


class Hangs(HealthCase):
    """These mostly wait, so load_tests has them run at the same time."""

    def test_one_hung_card(self) -> None:
        fake = {"hang": "* SM 3 l1", "trace": "trace"}
        self.one_of_eight("fail", "l1 at SM 3", "timed out after 2 s", timeout=2, **fake)
        self.assertEqual(len(self.last.starting("hanging")), 1)

    def test_cards_that_hang_do_so_at_the_same_time_and_by_default_not_for_long(self) -> None:
        began = time.monotonic()
        cards = self.judge(status=1, gpus="8", hang="read *")
        self.assertLess(time.monotonic() - began, 20)
        for card in cards:
            self.assert_card(card, "fail", "timed out after 5 s")

    def test_a_card_that_hangs_in_its_turn_holds_up_no_other(self) -> None:
        self.one_of_eight("fail", "transfer/copy", timeout=4, hang="timed transfer *", card="0")

    def test_a_card_that_hangs_while_opening(self) -> None:
        self.one_of_eight("fail", "opened: timed out after 4 s", timeout=1, hang="open *")


class Links(HealthCase):
    BEHIND_A_SWITCH = ("slow", "* transfer *"), ("slowdown", "3.52")

    def test_a_slower_switch_is_no_fault_of_a_link_at_its_maximum(self) -> None:
        slow = dict(self.BEHIND_A_SWITCH)
        self.one_card("pass", "14.2 GB/s", "a slower switch", **slow)
        self.one_card("fail", "14.2 GB/s", pcie_width="4", **slow)
        self.one_card("fail", "14.2 GB/s", pcie_generation="3", **slow)

    def test_peers_and_a_baseline_still_judge_it(self) -> None:
        self.command("health", "--out=out.csv", gpus="4", card="3", **dict(self.BEHIND_A_SWITCH))
        self.assert_says(self.bench("check", "out.csv", status=1).stdout, "FAIL F100 #3", "3 pass")
        self.command("health", "--out=good.csv")
        text = self.bench("check", "--baseline=good.csv", "out.csv", status=1).stdout
        self.assert_says(text, "FAIL F100 #3", "3 pass")

    def test_an_integrated_gpu_is_judged_on_what_it_has(self) -> None:
        self.one_card("pass", "DRAM's rate is not judged", integrated="1")
        self.assertNotRegex(self.last.stdout, "PCIe|link")
        self.assertEqual(
            set(self.last.column("pcie_width") + self.last.column("pcie_max_width")), {""}
        )
        self.one_card("fail", "SM 77", integrated="1", slow="test SM 77 l2")
        self.one_card("fail", "region-30", integrated="1", slow="check region 30")
        self.one_card("fail", "any sound link", integrated="1", slow="* transfer *", slowdown="100")


class Neighbours(HealthCase):
    def test_a_busy_one_excuses_slowness(self) -> None:
        self.one_of_eight("incomplete", "contended", busy="probe *", slow="*")

    def test_one_that_only_nvml_sees(self) -> None:
        self.one_card("incomplete", "other processes on the GPU: 1", processes="2", slow="*")
        self.one_card("incomplete", "32 cases not tested", "others use the card", processes="2")

    def test_it_excuses_a_power_cap_but_no_power_brake(self) -> None:
        low = {"processes": "2", "clock_mhz": "500"}
        self.one_card("incomplete", "under half", throttle="power cap", **low)
        self.one_card("fail", "power brake", throttle="power brake", **low)

    def test_peers_that_all_had_one_do_not_pass(self) -> None:
        self.command(
            "--device=all",
            "--set=bytes=1Gi,12Gi",
            "--experiment=global/read",
            gpus="3",
            processes="2",
        )
        text = self.bench("check", *self.files(), status=1).stdout
        self.assert_says(text, "0 pass, 0 fail, 3 incomplete", "others use the card")

    def test_one_that_holds_most_memory(self) -> None:
        self.one_of_eight("incomplete", "not tested", "of 16.0 GiB", free_mib="4000", slow="*")
        for mib in ("11000", "200", "100"):
            self.one_card("incomplete", "health/memory", free_mib=mib)
        self.one_card("pass", free_mib="11000", display="1")

    def test_none_excuses_a_wrong_answer(self) -> None:
        self.one_card("fail", "wrong answer", busy="probe *", flipped_bit="9")


class Nvml(HealthCase):
    def test_ecc_errors_that_rise(self) -> None:
        rise = {"report": "ecc_uncorrected=2", "later_report": "ecc_uncorrected=3"}
        self.one_card("fail", "uncorrected ECC errors rose from 2 to 3", **rise)
        self.one_card("fail", "errors rose from 0 to 500", later_report="ecc_corrected=500")
        self.one_card("pass", "errors rose from 0 to 1", later_report="ecc_corrected=1")

    def test_each_state_gets_its_verdict(self) -> None:
        for state, verdict, phrase in [
            ("ecc_uncorrected=2 ecc_corrected=900", "pass", "ECC errors before the run: 2"),
            ("remap_pending=1", "fail", "is pending: reset the GPU"),
            ("remap_failed=1", "fail", "row remapping has failed"),
            ("reset_needed=1", "fail", "needs a reset"),
            ("repair_pending=1", "fail", "repair of a memory channel or a TPC is pending"),
            ("repair_failed=1", "fail", "cannot be repaired"),
            ("temperature_c=86", "pass", "reached 86 C"),
            ("temperature_c=89", "fail", "reached 89 C"),
            ("power_limit_w=400", "pass", "lowered to 400 W from 700 W"),
            ("pcie_max_width=32", "pass", "16 lanes, below its maximum of 32"),
            ("pcie_max_generation=6", "pass", "generation 5, below its maximum of 6"),
            ("ecc_corrected=-1 remap_pending=-1", "pass", "no figures: ECC errors, row remapping"),
        ]:
            with self.subTest(state):
                self.one_card(verdict, phrase, report=state)

    def test_throttling_is_named(self) -> None:
        self.one_card("pass", "power cap: 1700 of 2000", throttle="power cap", clock_mhz="1700")
        self.one_card("fail", "power brake: 500 of 2000", throttle="power brake", clock_mhz="500")
        self.one_card("fail", "under half", throttle="power cap", clock_mhz="500")

    def test_a_slowdown_by_the_hardware_fails_at_any_clock_unless_it_is_brief(self) -> None:
        self.one_card("pass", "thermal throttling", throttle="thermal throttling", clock_mhz="1100")
        for cause in ("hardware slowdown", "hardware thermal slowdown", "power brake"):
            self.one_card("fail", f"{cause}: 1100 of 2000 MHz", throttle=cause, clock_mhz="1100")
        # The verdict goes by the columns, and not by the words.
        wordless = [row | {"note": ""} for row in self.last.rows]
        self.bench("check", "--reference", self.save("wordless.csv", wordless), status=1)
        brief = wordless[:20] + [row | {"throttle": "", "flags": ""} for row in wordless[20:]]
        self.bench("check", "--reference", self.save("brief.csv", brief))

    def test_doctor_names_a_fault_whether_or_not_the_card_opens(self) -> None:
        for status, fake in [(0, {}), (3, {"open_error": BUSY})]:
            run = self.command("doctor", status=status, report="reset_needed=1", **fake)
            self.assert_says(run.stdout, "obstacle NVML NVML says that the GPU needs a reset")

    def test_without_it_nothing_is_guessed(self) -> None:
        self.one_card("pass", "not checked", "temperature, power limit", no_nvml="1")
        for column in ("driver_version", "ecc_corrected", "temperature_c", "other_processes"):
            self.assertEqual(set(self.last.column(column)), {""})

    def test_an_ordinary_run_is_judged_alike(self) -> None:
        self.measure("--counters off", later_report="ecc_uncorrected=1")
        self.assert_says(self.bench("check", "--reference", "out.csv", status=1).stdout, "ECC")


class Usage(HealthCase):
    def test_without_a_gpu_there_is_no_verdict(self) -> None:
        for options, gpus, message in [([], "0", "no GPU"), (["--device=3"], "2", "matches no")]:
            run = self.command("health", "--json", *options, status=3, gpus=gpus)
            self.assertIn(message, run.stderr)
            self.assertEqual((run.stdout, self.files()), ("", []))

    def test_verdicts_are_given_even_if_the_rows_cannot_be_saved(self) -> None:
        run = self.command("health", "--out", "/dev/full", status=1)
        self.assertIn("cannot write /dev/full", run.stderr)
        self.assertIn("1 pass", run.stdout)

    def test_an_interrupted_run_is_incomplete(self) -> None:
        process = self.start("health", "--out=out.csv", "--timeout=60", fake={"hang": "test SM *"})
        self.wait_until_hanging()
        process.send_signal(signal.SIGTERM)
        self.assert_says(self.finish(process, 1).stdout, "1 incomplete", "stopped early")
        self.bench("check", "--reference", "out.csv", status=1)

    def test_bad_usage_is_refused(self) -> None:
        for line, message in {
            "--out -": "the verdicts take standard output",
            "--out --json": "--out needs a value",
            "--expect 0": "--expect takes a whole number from 1 to 4096, not '0'",
            "--device first": "UUID",
            "--quick": "unknown option",
            "run.csv": "unexpected argument 'run.csv'",
        }.items():
            with self.subTest(line):
                self.assert_refused("health", *line.split(), saying=message)


class Prolog(HealthCase):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "bench").symlink_to(BENCH)
        (self.folder / self.save("logger", "#!/bin/sh\ncat\n")).chmod(0o755)

    def assert_ends(self, setting: str, status: int, logged: str) -> None:
        script = (ROOT / "examples/health-prolog.sh").read_text()
        script = script.replace("/usr/local/bin", str(self.folder)).replace("/var/log/", "")
        words = shlex.split(f"CUDA_VISIBLE_DEVICES=0,1 FAKE_GPUS=2 {setting}")
        job = dict(word.split("=", 1) for word in words)
        result = subprocess.run(
            ["/bin/sh", "-c", script],
            cwd=self.folder,
            env=os.environ | job,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual((result.returncode, bool(result.stdout)), (status, bool(logged)))
        self.assert_says(result.stdout, logged)

    def test_it_drains_the_node_for_a_fault_and_not_for_a_neighbour(self) -> None:
        for setting, status, logged in [
            ("FAKE_GPUS=2", 0, ""),
            ("FAKE_GPUS=1", 1, "Expected 2 cards"),
            ("FAKE_GPUS=1 CUDA_VISIBLE_DEVICES=MIG-a,MIG-b", 0, ""),
            ("FAKE_CARD=1 FAKE_CRASH=open*", 1, "being opened"),
            (f"FAKE_OPEN_ERROR='{BUSY}'", 0, "busy or unavailable"),
            (f"FAKE_CARD=1 FAKE_OPEN_ERROR='{ECC}'", 1, ECC),
            ("FAKE_REPORT=reset_needed=1", 1, "needs a reset"),
            ("FAKE_THROTTLE='power brake' FAKE_CLOCK_MHZ=1100", 1, "power brake"),
            ("FAKE_THROTTLE='power cap' FAKE_CLOCK_MHZ=1100", 0, ""),
            ("FAKE_SLOW='* transfer *' FAKE_SLOWDOWN=3.52", 0, ""),
            ("FAKE_SLOW='read *' FAKE_SLOWDOWN=0.4", 0, "faster than the hardware allows"),
            ("FAKE_INTEGRATED=1", 0, ""),
            ("FAKE_PROCESSES=2 FAKE_SLOW=*", 0, "others use the card"),
            ("FAKE_BUSY=*", 0, "contended"),
            ("FAKE_FLIPPED_BIT=9", 1, "wrong answer"),
            ("FAKE_GPUS=0", 1, "no GPU"),
            ("CUDA_VISIBLE_DEVICES= FAKE_GPUS=0", 0, ""),
        ]:
            self.assert_ends(setting, status, logged)
        self.assertIn("membench/gpus-0,1.csv", self.files())

    def test_another_file_at_its_log_path_leaves_the_verdict_to_the_cards(self) -> None:
        stray = self.folder / self.save("membench/gpus-0,1.csv", "notes")
        self.assert_ends("", 0, "is not a result file")
        self.assert_ends("FAKE_FLIPPED_BIT=9", 1, "wrong answer")
        self.assertEqual(stray.read_text(), "notes")


class AtOnce(unittest.TestSuite):
    def run(self, result: unittest.TestResult) -> unittest.TestResult:
        with ThreadPoolExecutor(self.countTestCases()) as pool:
            list(pool.map(lambda test: test(result), self))
        return result


def load_tests(_loader: object, classes: unittest.TestSuite, _glob: object) -> unittest.TestSuite:
    return unittest.TestSuite(
        AtOnce(tests) if any(isinstance(test, Hangs) for test in tests) else tests
        for tests in classes
    )


main()
