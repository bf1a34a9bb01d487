"""bench check on the recorded runs, changed as a fault or a busy host would change them."""

import json
import re
import resource
import subprocess
from collections.abc import Callable

from bench_case import BENCH, BenchCase, main, read
from synthetic import MI, ROOT, Row, slow_down

H100 = ROOT / "results/h100.csv"
# Without the columns that date a file, so that a choice among its rows is a shorter run, and its
# notes are read as those of release 609b661.
SOUND = [
    row | {"position": "", "planned_rows": ""} for row in read(ROOT / "results/repeat/h100.csv")
]
BEST_DRAM_SHARE = max(
    float(row["value"]) / float(row["dram_peak_gbs"])
    for row in SOUND
    if row["level"] == "DRAM" and row["unit"] == "GB/s"
)
DRAM_AT_HALF = (
    f"DRAM reaches {BEST_DRAM_SHARE / 2:.0%} of its hardware limit, "
    "where a sound card reaches at least 60%"
)
# A real run of `bench health`, with fewer columns, and without `health_rows`.
HEALTH = read(ROOT / "tests/results/h100_health.csv")


def change(
    run: list[Row], where: Callable[[Row], bool], factor: float = 1, **cells: str
) -> list[Row]:
    return [slow_down([row], factor)[0] | cells if where(row) else row for row in run]


def card(run: list[Row], number: int = 0, **cells: str) -> list[Row]:
    names = {"run": f"run{number}", "label": f"card{number}", "uuid": f"GPU-{number}"}
    return [row | names | cells for row in run]


def is_upload(row: Row) -> bool:
    return row["level"] == "PCIe" and "to-device" in row["params"] and float(row["x"]) >= MI


def is_health_case(row: Row) -> bool:
    source = (ROOT / f"kernels/{row['experiment']}.c").read_text()
    declared = re.search(r'health_cases = "(.*?)\w+=(.*)"', source)
    if not declared:
        return False
    sizes = declared[2].replace("Ki", "<10").replace("Mi", "<20").replace("Gi", "<30").split(",")
    xs = [int(count) << int(shift or 0) for count, _, shift in (x.partition("<") for x in sizes)]
    return int(row["x"]) in xs and row["variant"] in (declared[1].split() or [row["variant"]])


class VerdictCase(BenchCase):
    def judge(self, run: list[Row], verdict: str, *phrases: str, by: str = "baseline") -> None:
        """`by` is baseline, reference, or peers that are all alike."""
        options = {
            "baseline": ["--baseline", str(H100)],
            "reference": ["--reference"],
            "peers": [],
        }[by]
        names = self.save_all([card(run, number) for number in range(3 if by == "peers" else 1)])
        result = self.bench("check", *options, *names, status=int(verdict != "pass"))
        self.assert_says(result.stdout, f"{verdict} card0", *phrases)


class Verdicts(VerdictCase):
    def test_transfers_on_a_shared_host_pass_with_a_note(self) -> None:
        # From the baseline itself, as two real runs' transfers can differ by as much.
        shared = change(read(H100), lambda row: row["suite"] == "transfer", 1.12)
        self.judge(shared, "pass", "transfer/copy with direction=to-host is", "may lose 25%")

    def test_slow_uploads_fail(self) -> None:
        for factor in (1.6, 10):
            self.judge(change(SOUND, is_upload, factor), "FAIL", "with direction=to-device is")
        slow = change(SOUND, is_upload, 10)
        engine = change(SOUND, lambda row: is_upload(row) and row["variant"] != "mapped", 10)
        stuck = change(slow, bool, pcie_generation="1")
        for run, by in [(slow, "peers"), (engine, "reference"), (stuck, "reference")]:
            self.judge(run, "FAIL", "to-device reaches", "link's hardware limit", by=by)

    def test_a_gross_loss_in_a_few_cases_is_never_silent(self) -> None:
        writes = change(SOUND, lambda row: row["variant"] == "write" and "DRAM" in row["level"], 10)
        self.judge(writes, "FAIL", "global/stream write in DRAM")
        one_sm = slow_down(SOUND, 10, experiment="global/sms", x="7")
        self.judge(one_sm, "pass", "under half speed", "SM 7")

    def test_one_slow_setting_fails(self) -> None:
        slow = change(SOUND, lambda row: "dist=clustered" in row["params"], 1.3)
        self.judge(slow, "FAIL", "texture/search with dist=clustered")

    def test_cards_that_all_lacked_memory_are_incomplete(self) -> None:
        skipped = {"status": "skipped", "value": "", "level": ""}
        note = "needs 4 GiB of GPU memory, and 100 MiB can be had"
        run = change(
            SOUND,
            lambda row: row["level"] == "DRAM" and row["unit"] != "cycles",
            **skipped,
            note=note,
        )
        for by in ("peers", "reference"):
            self.judge(run, "incomplete", "DRAM was not tested", "global/stream", note, by=by)
        self.judge(change(SOUND, bool, **skipped), "incomplete", "no case was measured", by="peers")

    def test_slow_rows_beside_contended_ones_leave_the_verdict_open(self) -> None:
        slow = change(SOUND, lambda row: row["suite"] == "texture", 2)
        run = change(slow, lambda row: row["experiment"] == "texture/filter", flags="contended")
        self.judge(run, "incomplete", "contended by another process", "texture/search is")
        self.judge([run[0] | {"status": "failed", "value": ""}, *run[1:]], "FAIL")

    def test_cards_that_are_throttled_alike_fail(self) -> None:
        def at(mhz: int) -> list[Row]:
            note = f"thermal limit: {mhz} of 1980 MHz"
            return change(
                SOUND,
                lambda row: row["status"] == "ok",
                flags="throttled",
                clock_mhz=str(mhz),
                note=note,
            )

        self.judge(at(660), "FAIL", "clock limit", "thermal limit: 660 of 1980 MHz", by="peers")
        self.judge(at(1500), "pass", "throttled; worst is thermal limit: 1500", by="peers")
        self.judge(slow_down(SOUND, 2, level="DRAM"), "FAIL", DRAM_AT_HALF, by="peers")

    def test_another_build_or_setting_gets_a_note(self) -> None:
        for column, cell, note in [
            ("ecc", "off", "ECC is off, against on"),
            ("memory_bytes", str(40 << 30), "memory size is 40 GiB, against 79.2 GiB"),
            ("sm_count", "114", "SM count is 114, against 132"),
            ("dram_peak_gbs", "3500", "memory clock"),
            ("pcie_generation", "4", "PCIe generation is 4, against 5"),
        ]:
            with self.subTest(column):
                maximum = {"pcie_max_generation": cell} if column == "pcie_generation" else {}
                odd = card(SOUND[:60], **{column: cell}, **maximum)
                peers = self.save_all([odd, card(SOUND[:60], 1), card(SOUND[:60], 2)])
                for options in ([], ["--baseline", peers[1]]):
                    runs = json.loads(self.bench("check", "--json", *options, *peers).stdout)[
                        "runs"
                    ]
                    self.assertEqual([len(run["notes"]) for run in runs], [1, 0, 0])
                    self.assertIn(note, runs[0]["notes"][0])

    def test_revised_experiments_are_listed_and_the_rest_is_judged(self) -> None:
        # Its cases have changed too.
        revised = change(SOUND, lambda row: row["experiment"] == "global/pitch", 2, revision="99")
        revised = [
            row | {"x": row["x"] + "1"} if row["revision"] == "99" else row for row in revised
        ]
        self.judge(revised, "pass", "another revision: global/pitch")
        self.judge(slow_down(revised, 2, experiment="shared/banks"), "FAIL", "shared/banks")

    def test_a_lone_card_is_held_against_the_reference_or_its_limits(self) -> None:
        self.judge(SOUND, "pass", "against the reference figures", by="reference")
        self.judge([row for row in SOUND if row["suite"] == "global"], "pass", by="reference")
        cut_short = [row for row in SOUND if row["experiment"] == "shared/banks"]
        self.judge(cut_short, "incomplete", "DRAM was not tested", by="reference")
        self.bench("check", "--reference", "--experiment", "shared/banks", str(H100))
        self.judge(slow_down(SOUND, 1.3, level="L2"), "FAIL", "in L2", by="reference")
        unknown = [row | {"gpu": "Another GPU"} for row in SOUND]
        self.judge(slow_down(unknown, 1.4), "pass", "against the hardware's limits", by="reference")
        self.judge(slow_down(unknown, 2), "FAIL", DRAM_AT_HALF, by="reference")
        no_dram = [row for row in unknown if row["suite"] == "sync"]
        self.judge(no_dram, "incomplete", "nothing to judge by", by="reference")
        self.bench("check", "--reference", "--baseline", str(H100), str(H100), status=2)

    def test_the_cases_of_bench_health_find_each_slow_level(self) -> None:
        run = list(filter(is_health_case, SOUND))
        self.judge(run, "pass", "against the reference figures", by="reference")
        for level in ("L1", "L2", "DRAM", "shared"):
            slow = slow_down(run, 1.15, level=level, unit="GB/s")
            self.judge(slow, "FAIL", "% slower over", by="reference")
        self.judge(slow_down(run, 1.25, unit="cycles"), "FAIL", "global/latency", by="reference")

    def test_running_out_of_host_memory_is_an_error_and_no_crash(self) -> None:
        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_DATA, (200 * MI, 200 * MI))

        def run(*arguments: str) -> subprocess.CompletedProcess[str]:
            return subprocess.run(
                [BENCH, *arguments], preexec_fn=limit, capture_output=True, text=True, check=False
            )

        if run("--version").returncode:
            self.skipTest("a sanitizer needs more memory to start")
        files = [str(H100)] * 100
        result = run("compare", *files)
        self.assertEqual((result.returncode, result.stderr), (1, "bench: out of host memory\n"))
        self.assertEqual(run("check", "--reference", *files).returncode, 0)


def is_link(row: Row) -> bool:
    return row["suite"] == "transfer"


def is_region(row: Row) -> bool:
    return row["experiment"] == "health/memory"


class HealthRuns(VerdictCase):
    UNKNOWN = change(HEALTH, bool, gpu="Another GPU")

    def gives(self, run: list[Row], verdict: str, *phrases: str) -> None:
        self.judge(run, verdict, *phrases, by="reference")

    def test_sound_cards_pass(self) -> None:
        self.gives(HEALTH, "pass", "against the reference figures")
        self.gives(slow_down(slow_down(HEALTH, 1.04, level="L2"), 1.05, unit="cycles"), "pass")
        # The lowest published share of the peak is 85%, and ECC on GDDR costs a fifth of that.
        self.gives(slow_down(self.UNKNOWN, 0.95 / 0.68, level="DRAM"), "pass")

    def test_most_parts_slow(self) -> None:
        for factor in (1.6, 3.3):
            regions = change(HEALTH, lambda r: is_region(r) and int(r["variant"][7:]) < 17, factor)
            self.gives(regions, "FAIL", "17 of 32 are far slower than the fastest tenth")
            sms = change(HEALTH, lambda r: r["variant"] == "l1" and int(r["x"]) < 110, factor)
            self.gives(sms, "FAIL", "110 of 132 are far slower than the fastest tenth")
        self.gives(change(HEALTH, is_region, 10), "FAIL", "32 cases under 60% of DRAM's")

    def test_each_case_counts(self) -> None:
        for index, row in enumerate(HEALTH):
            if not row["alike"] and not is_link(row):
                with self.subTest(index):
                    run = [*HEALTH[:index], *slow_down([row], 1.4), *HEALTH[index + 1 :]]
                    self.gives(run, "FAIL", row["experiment"], row["variant"])
        for level in ("L1", "L2", "DRAM"):
            self.gives(slow_down(HEALTH, 1.55, level=level, unit="cycles"), "FAIL", "latency")
        self.gives(slow_down(HEALTH, 1.12, variant="write"), "pass")

    def test_a_case_is_judged_at_its_best_sample(self) -> None:
        self.gives(change(HEALTH, lambda r: r["variant"] == "write", 3, high="3280"), "pass")

    def test_a_stray_case_does_not_fail_another_kind_of_run(self) -> None:
        self.gives(change(slow_down(HEALTH, 3, variant="write"), bool, health_rows="0"), "pass")

    def test_writes_and_copies_of_an_unknown_model(self) -> None:
        for variant in ("write", "copy"):
            self.gives(slow_down(self.UNKNOWN, 10, variant=variant), "FAIL", "under 50%", variant)

    def test_a_neighbour_excuses_all_of_these(self) -> None:
        slow = change(HEALTH, lambda row: row["level"] in ("DRAM", "PCIe"), 10)
        self.gives(change(slow, is_link, flags="contended"), "incomplete")

    def test_part_of_a_run_is_incomplete(self) -> None:
        counted = change(HEALTH, bool, health_rows=str(len(HEALTH)))
        self.gives(counted, "pass")
        self.bench("check", "--reference", "--suite=global", self.save("whole.csv", counted))
        for rows in (3, 35, 200, 431, 462):
            self.gives(counted[:rows], "incomplete", f"it has {rows} of the run's 463 rows")
        self.gives(HEALTH[:431], "incomplete", "regions of memory were not tested")
        skipped = change(HEALTH, lambda row: row["variant"] == "write", status="skipped", value="")
        self.gives(skipped, "incomplete", "missing or skipped", "write")

    def test_a_slow_link_fails(self) -> None:
        one_lane = change(self.UNKNOWN, is_link, 200)
        self.gives(change(one_lane, bool, pcie_generation="1", pcie_width="1"), "FAIL", "link's")
        self.gives(
            change(change(HEALTH, is_link, 7.5), bool, pcie_generation="2"), "FAIL", "link's"
        )
        no_nvml = {column: "" for column in HEALTH[0] if column.startswith("pcie_")}
        self.gives(change(change(HEALTH, is_link, 100), bool, **no_nvml), "FAIL", "any sound link")

    def test_a_shared_host_and_other_kinds_of_link_pass(self) -> None:
        self.gives(change(HEALTH, is_link, 0.7158 / 0.34), "pass")
        slow = change(self.UNKNOWN, is_link, 8)
        self.gives(change(slow, bool, pcie_width="1", pcie_max_width="1"), "pass")
        for level in ("NVLink", "SoC"):
            self.gives(change(slow, is_link, level=level), "pass")
        self.gives(change(HEALTH, is_link, flags="host-bound"), "pass")

    def test_what_earlier_releases_recorded_only_in_words(self) -> None:
        slowed = {"flags": "throttled", "clock_mhz": "1100"}
        for cause, verdict in [("power brake", "FAIL"), ("power cap", "pass")]:
            note = f"{cause}: 1100 of 1980 MHz"
            self.gives(change(HEALTH, bool, **slowed, note=note), verdict, note)
        unopened = HEALTH[0] | {"status": "skipped", "value": "", "flags": "unfinished"}
        for cause, verdict in [("uncorrectable ECC error", "FAIL"), ("busy", "incomplete")]:
            self.gives([unopened | {"note": f"it could not be opened: {cause}"}], verdict, cause)

    def test_a_placeholder_link_in_a_stored_file_is_not_blamed(self) -> None:
        spark = change(self.UNKNOWN, is_link, level="SoC")
        spark = change(spark, bool, pcie_generation="1", pcie_width="1", dram_peak_gbs="")
        text = self.bench("check", "--reference", self.save("spark.csv", spark)).stdout
        self.assertNotRegex(text, "PCIe|link")

    def test_a_link_that_was_not_judged_is_incomplete(self) -> None:
        for where in (is_link, is_upload):
            for run in (
                change(self.UNKNOWN, where, status="skipped", value="", level=""),
                change(HEALTH, where, 100, flags="host-bound"),
            ):
                self.gives(run, "incomplete", "the host link was not judged")


main()
