"""GPUs that are busy, slow, small, old, locked down or missing."""

import os
import random
from itertools import accumulate

from bench_case import main
from fake_case import CASES, COPY, FakeCase

MIB, GIB = 1 << 20, 1 << 30
PLAIN = "--variant plain"
# In the order of CounterFault.
OBSTACLES = [
    ("CUPTI cannot be loaded", "LD_LIBRARY_PATH"),
    ("only administrators", "NVreg_RestrictProfilingToAdminUsers=0"),
    ("another tool holds the counters", "dcgmi profile --pause"),
    ("cannot profile this GPU", "--counters off"),
    ("CUPTI failed", "no other profiler"),
]


class BusyOrSlow(FakeCase):
    def test_contention_from_the_start_flags_every_row(self) -> None:
        run = self.measure(COPY, busy="*")
        self.assertEqual(run.column("flags"), ["contended"] * 9)
        self.assertEqual(run.column("value", variant="plain"), ["1000"] * 3)

    def test_contention_midway_flags_its_points_and_the_next_ones(self) -> None:
        # Each point has a probe before it and one after, and shares them with its neighbours.
        for probes, flagged in [("1", [1, 1, 1]), ("3", [0, 1, 1]), ("4", [0, 0, 1])]:
            with self.subTest(probes):
                run = self.measure(PLAIN, busy=f"probe {probes}")
                self.assertEqual(run.column("flags"), ["contended" * flag for flag in flagged])
                self.assert_says(run.stderr, f"warning: {sum(flagged)} of the cases are contended")

    def test_flags_end_some_points_after_the_contention(self) -> None:
        run = self.measure(f"{PLAIN} --set bytes=4K,8K,12K,16K,20K,24K", busy="probe 1")
        self.assertEqual(run.column("flags"), ["contended"] * 4 + [""] * 2)

    def test_a_run_that_measured_nothing_says_so(self) -> None:
        run = self.measure(f"{COPY} --set bytes=500Gi")
        self.assert_says(run.stderr, "nothing was measured: every case was skipped (needs")

    def test_a_resting_desktop_is_no_contention(self) -> None:
        run = self.measure(PLAIN, busy="*", lost_share="0.05", display="1", processes="4")
        self.assertEqual(run.column("flags"), [""] * 3)

    def test_slow_clocks_keep_their_figures_and_give_the_reason(self) -> None:
        for fake, note in [
            ({"clock_mhz": "1950", "throttle": "power cap"}, "power cap: 1950 of 2000 MHz"),
            ({"clock_mhz": "1200"}, "low clock: 1200 of 2000 MHz"),
        ]:
            with self.subTest(note):
                row = self.measure(f"{PLAIN} --quick", 0, **fake).row()
                self.assertEqual((row["value"], row["flags"]), ("1000", "throttled"))
                self.assertEqual((row["clock_mhz"], row["note"]), (fake["clock_mhz"], note))

    def test_a_quick_run_sees_the_clock_fall(self) -> None:
        row = self.measure(f"{PLAIN} --quick --counters off", asleep="probe [2-9]*").row()
        self.assertEqual((row["flags"], row["clock_mhz"]), ("throttled inferred", "300"))

    def test_a_clock_a_little_under_its_peak_is_not_flagged(self) -> None:
        self.assertEqual(self.measure(PLAIN, clock_mhz="1900").column("flags"), [""] * 3)

    def test_a_card_that_wakes_slowly_is_awaited_after_the_counters_are_open(self) -> None:
        run = self.measure(PLAIN, asleep="probe @(?|??|[12]??)")  # 1.2 s on a real card
        self.assertEqual(run.column("flags"), [""] * 3)
        self.assertLess(run.events.index("open counters"), run.events.index("probe 0"))
        self.assertIn("2000 of 2000 MHz", self.command("doctor", asleep="probe ?").stdout)

    def test_a_clock_that_rises_during_a_point_is_flagged(self) -> None:
        run = self.measure(PLAIN, asleep="probe 1")
        self.assertEqual(run.column("flags"), ["throttled", "", ""])
        self.assertEqual(run.rows[0]["note"], "the clock went from 300 to 2000 MHz")


class Counters(FakeCase):
    def test_each_obstacle_has_its_remedy_and_timings_go_on(self) -> None:
        for number, parts in enumerate(OBSTACLES):
            with self.subTest(parts[0]):
                run = self.measure(PLAIN, obstacle=str(number))
                (warning,) = (line for line in run.stderr.splitlines() if "bench:" in line)
                self.assert_says(warning, "timing without counters", "error 42", *parts)
                self.assertEqual(run.column("value", evidence=""), ["1000"] * 3)

    def test_each_obstacle_stops_a_run_that_requires_counters(self) -> None:
        for number, parts in enumerate(OBSTACLES):
            with self.subTest(parts[0]):
                run = self.measure("--counters on", status=3, obstacle=str(number))
                self.assert_says(run.stderr, "no counters", *parts)
                self.assertEqual((run.starting("set_up"), self.files()), ([], []))

    def test_trouble_under_the_profiler_costs_only_the_counters(self) -> None:
        for fake in [
            {"crash": "open counters"},
            {"crash": "counted * wide *"},
            {"fault": "counted * wide *"},
            {"refusal": "counted * plain *"},
        ]:
            with self.subTest(fake):
                run = self.measure("", 0, **fake)
                self.assertEqual(run.column("status", evidence=""), ["ok"] * CASES)
                self.assertEqual(run.stderr.count("timing without counters"), 1)

    def test_required_counters_that_break_midway_leave_the_timings(self) -> None:
        for trouble in ["crash", "fault", "refusal"]:
            with self.subTest(trouble):
                run = self.measure(f"{PLAIN} --counters on", 3, **{trouble: "counted *"})
                self.assert_says(run.stderr, "no counters")
                self.assertEqual(run.column("value"), ["1000"] * 3)


class OlderCode(FakeCase):
    def test_kernels_for_an_older_generation_are_named(self) -> None:
        self.assert_says(self.measure("--quick", code="75").stderr, "sm_75", "-Dgpu_archs=90")
        self.assertNotIn("built for", self.measure("--quick", sm="86", code="80").stderr)


class Memory(FakeCase):
    """The card has 16 GiB, and nobody else uses it."""

    def test_what_does_not_fit_is_skipped_with_the_bytes_needed(self) -> None:
        run = self.measure(f"{PLAIN} --set bytes=16Gi,15Gi")
        self.assertEqual(run.column("status"), ["skipped", "ok"])
        self.assertEqual(run.column("value"), ["", "1000"])
        self.assertEqual(run.column("flags"), ["no-memory", ""])
        self.assertEqual(run.rows[0]["note"], "needs 16 GiB of GPU memory, and 15.9 GiB can be had")

    def test_a_point_waits_for_the_memory_of_earlier_ones(self) -> None:
        run = self.measure(f"{COPY} --set bytes=2Gi,4Gi,12Gi")
        self.assertEqual(run.column("evidence"), ["confirmed"] * 9)
        self.assertEqual(run.starting("session"), ["session 6", "session 3"])

    def test_only_the_variant_that_does_not_fit_is_skipped(self) -> None:
        run = self.measure("--suite texture --quick", context_mib="16224")
        self.assertEqual(run.column("status"), ["ok", "skipped", "ok"])
        self.assertIn("needs 66 MiB", run.rows[1]["note"])

    def test_variants_that_fit_only_alone_are_measured_in_turn(self) -> None:
        options = f"{COPY} --set bytes=100Mi,200Mi,600Mi"
        run = self.measure(options, context_mib="15256", own_mib="450")
        self.assertEqual(run.column("evidence"), ["confirmed"] * 6 + [""] * 3)
        note = "needs 1.03 GiB of GPU memory, and 1000 MiB can be had"
        self.assertEqual(run.column("note", status="skipped"), [note] * 3)

    def test_an_integrated_gpu_shares_its_memory_with_the_host(self) -> None:
        options, fake = f"{PLAIN} --set bytes=100Mi", {"context_mib": "13908", "own_mib": "100"}
        self.assertEqual(self.measure(options, 0, **fake, host_mib="150").row()["status"], "ok")
        row = self.measure(options, 0, **fake, host_mib="150", integrated="1").row()
        self.assertEqual(row["note"], "needs 354 MiB of GPU memory, and 300 MiB can be had")

    def test_windows_keeps_what_it_would_serve_from_the_host(self) -> None:
        run = self.measure(f"{PLAIN} --set bytes=13Gi,14Gi", kernel="6.6-microsoft-standard-WSL2")
        self.assertEqual(run.column("flags"), ["", "no-memory"])

    def test_an_allocation_that_fails_after_all_is_a_skip(self) -> None:
        run = self.measure(PLAIN, refusal="allocate 40000????")
        self.assertEqual(run.column("status"), ["ok", "skipped", "ok"])
        self.assertIn("382 MiB", run.rows[1]["note"])
        self.assertEqual(run.rows[1]["flags"], "no-memory")

    def test_sizes_past_32_bits_stay_whole(self) -> None:
        row = self.measure(f"{PLAIN} --set bytes=8589934600").row()
        self.assertEqual((row["x"], row["work"], row["value"]), ("8589934600",) * 2 + ("1000",))


class SharedCard(FakeCase):
    SWEEP = f"{PLAIN} --set bytes=1Gi,2Gi,3Gi,7Gi,9Gi,20Gi"

    def test_a_listed_process_leaves_us_half(self) -> None:
        run = self.measure(self.SWEEP, processes="2")
        self.assertEqual(run.column("flags"), [""] * 4 + ["no-memory shared-card", "no-memory"])
        self.assert_says(run.rows[4]["note"], "needs 9 GiB", "8 GiB can be had: others use")

    def test_missing_memory_shows_a_neighbour_that_nvml_does_not(self) -> None:
        for fake in [{}, {"processes": "0"}, {"no_nvml": "1"}, {"mig": "1"}]:
            with self.subTest(fake):
                run = self.measure(self.SWEEP, 0, free_mib="15000", **fake)
                self.assertEqual(run.row(x=str(9 * GIB))["flags"], "no-memory shared-card")

    def test_what_an_idle_card_lacks_is_no_neighbour(self) -> None:
        for fake in [
            {"context_mib": "4000"},
            {"free_mib": "15500"},
            {"free_mib": "12000", "display": "1"},
            {"free_mib": "12000", "integrated": "1"},
            {"free_mib": "14000", "kernel": "6.6-microsoft-standard-WSL2"},
        ]:
            with self.subTest(fake):
                run = self.measure(self.SWEEP, 0, **fake)
                self.assertEqual(run.column("flags"), [""] * 5 + ["no-memory"])

    def test_a_job_is_told_from_a_desktop(self) -> None:
        for kind in ("display", "integrated"):
            run = self.measure(self.SWEEP, 0, free_mib="9000", **{kind: "1"})
            self.assertEqual(run.row(x=str(7 * GIB))["flags"], "no-memory shared-card")

    def test_one_that_arrives_during_the_run(self) -> None:
        sweep = f"{PLAIN} --set bytes=10Gi,1Gi,9Gi,5Gi"
        run = self.measure(sweep, arrival=f"allocate {GIB + 8192}", neighbour_mib="4096")
        self.assertEqual(run.column("flags"), ["", "", "no-memory shared-card", ""])

    def test_all_that_is_held_at_once_stays_within_half(self) -> None:
        generator = random.Random(1)
        for _ in range(25):
            free, context = generator.randrange(2000, 15000), generator.randrange(900)
            sizes = generator.sample(range(1, free * 6 // 10), 6)
            fake = {"free_mib": free, "context_mib": context, "own_mib": generator.randrange(900)}
            with self.subTest(fake, sizes=sizes):
                options = f"{COPY} --set bytes=" + ",".join(f"{size}Mi" for size in sizes)
                run = self.measure(options, 0, **{name: str(mib) for name, mib in fake.items()})
                steps = (event.split() for event in run.starting("allocate", "release"))
                held = accumulate(int(size) * (-1) ** (verb == "release") for verb, size in steps)
                self.assertLessEqual(max(held, default=0) / MIB + context, free / 2)
                fitting = [size + fake["own_mib"] + context <= free / 2 for size in sizes]
                statuses = run.column("status", variant="bulk")
                self.assertEqual([status == "ok" for status in statuses], fitting)


class Display(FakeCase):
    SWEEP = f"{COPY} --set bytes=100M,200M,400M,800M --counters off"

    def test_the_desktop_keeps_some_memory(self) -> None:
        run = self.measure(PLAIN, context_mib="15360", display="1")
        self.assertEqual(run.column("status"), ["ok", "skipped", "skipped"])

    def test_a_sweep_stops_growing_before_the_watchdog(self) -> None:
        run = self.measure(self.SWEEP, slowdown="1000", display="1")
        self.assertEqual(run.column("status", variant="plain"), ["ok"] * 2 + ["skipped"] * 2)
        self.assertEqual(run.column("status", variant="wide"), ["ok"] * 3 + ["skipped"])
        self.assertIn("watchdog", run.row(variant="wide", status="skipped")["note"])
        self.assertNotIn("launch global/copy plain 400000000", run.events)
        self.assertEqual(self.measure(self.SWEEP, slowdown="1000").column("status"), ["ok"] * 12)

    def test_a_new_worker_remembers_where_to_stop(self) -> None:
        run = self.measure(self.SWEEP, 1, slowdown="1000", display="1", fault="* bulk 400000000")
        self.assertEqual(run.column("status", variant="plain"), ["ok"] * 2 + ["skipped"] * 2)


class Cards(FakeCase):
    def test_a_mig_slice_has_no_peak(self) -> None:
        row = self.measure(f"{PLAIN} --quick", mig="1").row()
        self.assertEqual(
            (row["label"], row["mig"], row["level"]), ("F100 MIG 1g.2gb", "on", "DRAM")
        )
        self.assertEqual((row["dram_peak_gbs"], row["peak_pct"]), ("", ""))

    def test_nvml_refusing_is_said_once_and_leaves_its_columns_empty(self) -> None:
        run = self.measure(PLAIN, status=1, no_nvml="1", fault="launch * 200000000")
        self.assertEqual(run.stderr.count("NVML refuses"), 1)
        self.assertEqual(run.column("pcie_width", value="1000"), ["", ""])

    def test_newer_features_are_skipped_with_the_reason(self) -> None:
        for fake, note in [
            ({"sm": "75"}, "needs compute capability 9.0"),
            ({"sm": "120", "code": "80"}, "needs a build with -Dgpu_archs=120"),
        ]:
            with self.subTest(note):
                run = self.measure(f"{COPY} --quick", 0, **fake)
                self.assertEqual(run.column("status"), ["ok", "ok", "skipped"])
                self.assertEqual(run.rows[2]["note"], note)

    def test_an_unusable_gpu_exits_3_and_spares_the_earlier_file(self) -> None:
        for device, fake, parts in [
            ("0", {"driver": "0"}, ["no NVIDIA driver", "--gpus all"]),
            ("0", {"driver": "12040"}, ["supports CUDA 12.4", "with CUDA 13.0", "-Dnvcc="]),
            ("0", {"gpus": "0"}, ["no GPU: no device is detected"]),
            ("0", {"sm": "120", "code": "0"}, ["capability 12.0", "-Dgpu_archs=120"]),
            ("0", {"sm": "70", "code": "0"}, ["capability 7.0", "needs 7.5 or later"]),
            ("0", {"crash": "open 0"}, ["the measuring process died"]),
            ("3", {}, ["--device 3 matches no GPU"]),
        ]:
            with self.subTest(parts[0]):
                earlier = self.folder / self.save("earlier.csv", self.EARLIER)
                run = self.command("--device", device, "--out", earlier.name, status=3, **fake)
                self.assert_says(run.stderr, *parts)
                self.assertEqual(
                    (earlier.read_text(), self.files()), (self.EARLIER, [earlier.name])
                )

    def test_hidden_gpus_are_pointed_out(self) -> None:
        env = os.environ | {"CUDA_VISIBLE_DEVICES": "7"}
        run = self.finish(self.start(fake={"gpus": "0"}, env=env), status=3)
        self.assert_says(run.stderr, "CUDA_VISIBLE_DEVICES is '7'")
        self.assertEqual(list(self.folder.iterdir()), [self.folder / "trace"])


if __name__ == "__main__":
    main()
