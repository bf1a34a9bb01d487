"""What the runner does with a healthy GPU, and with kernels that go astray."""

from itertools import groupby

from bench_case import main
from fake_case import CASES, COPY, FakeCase

ONE_SIZE = "--set bytes=200M"


class Figures(FakeCase):
    def test_a_healthy_run_is_complete_confirmed_and_unflagged(self) -> None:
        run = self.measure()
        self.assertEqual(run.column("status"), ["ok"] * CASES)
        self.assertEqual(set(run.column("evidence")), {"confirmed"})
        self.assertEqual(run.column("variant", flags="host-bound"), ["host-sync", "host-copy"])
        self.assertEqual(len(run.column("variant", flags="")), CASES - 2)
        self.assertNotIn("bench:", run.stderr)
        self.assert_says(
            run.stdout, "global/copy: Do wide loads copy faster?", "Does an index pay?"
        )
        self.assert_says(run.stderr, f"Wrote {CASES} rows to out.csv")

    def test_each_unit_gives_the_true_figure(self) -> None:
        run = self.measure("--quick")
        self.assertEqual(run.column("value", unit="GB/s"), ["1000", "2000", "3000"])
        self.assertEqual(run.column("value", unit="G/s"), ["1000", "2000", "3000"])
        self.assertEqual(run.column("value", unit="cycles"), ["500"])
        self.assertEqual(run.column("value", unit="us"), ["1e-06", "5e-07", "3.33333e-07"])

    def test_the_value_follows_from_work_and_time(self) -> None:
        rows = self.measure(noisy="*", clock_mhz="1900").rows
        self.assertEqual(len(rows), CASES)
        for row in rows:
            work, time_us, value = (float(row[name]) for name in ("work", "time_us", "value"))
            rate = work / time_us / 1000
            by_unit = {"us": time_us / work, "cycles": time_us * 1900 / work}
            self.assertAlmostEqual(by_unit.get(row["unit"], rate) / value, 1, places=4)
            self.assertTrue(float(row["low"]) <= value <= float(row["high"]), row)

    def test_a_row_names_its_case_and_machine(self) -> None:
        run = self.measure("--quick --seed 4294967295")
        expected = {
            "format": "1",
            "label": "F100",
            "gpu": "NVIDIA F100 16GB",
            "suite": "texture",
            "x_name": "keys",
            "x": "1000",
            "params": "dist=log order=random queries=100",
            "role": "candidate",
            "registers": "32",
            "index_bytes": "67108864",
            "texture_sectors": "0",
            "max_error": "",
            "compute_capability": "sm_90",
            "driver": "v13.0",
            "clock_mhz": "2000",
            "pcie_width": "16",
            "seed": "4294967295",
        }
        row = run.row(variant="indexed")
        self.assertEqual({name: row[name] for name in expected}, expected)
        self.assertIn("set_up texture/search 1000 seed=4294967295", run.events)

    def test_noise_is_sampled_longer_and_flagged(self) -> None:
        steady = self.measure(f"{COPY} {ONE_SIZE}")
        self.assertEqual(steady.column("samples"), ["6"] * 3)
        noisy = self.measure(f"{COPY} {ONE_SIZE}", noisy="* wide *")
        self.assertEqual(noisy.column("flags"), ["", "noisy", ""])
        self.assertGreater(int(noisy.row(variant="wide")["samples"]), 6)

    def test_a_gate_that_times_out_is_flagged(self) -> None:
        row = self.measure(f"{COPY} --quick", slow_host="1").row(variant="plain")
        self.assertEqual(row["flags"], "host-bound")
        self.assertIn("could not queue the work in time", row["note"])


class Order(FakeCase):
    def sampling(self, options: str, **fake: str) -> list[str]:
        """The events of a point's samples: from the probe before them to the first check after."""
        events = self.measure(f"{options} --counters off", **fake).events
        first = next(i for i, event in enumerate(events) if event.startswith("start"))
        return events[
            first - 3 : events.index("poison", first) if "poison" in events[first:] else None
        ]

    def last_sample(self, variant: str, sizes: str = "--quick") -> list[str]:
        """Its events without the case's name, from `prepare` to the end of the timing."""
        events = self.sampling(f"--variant {variant} {sizes}")
        words = [" ".join(event.split()[: 2 if "gated" in event else 1]) for event in events]
        words.reverse()
        last = words.index("stop")
        return words[last : words.index("prepare", last) + 1][::-1]

    def test_a_warm_sample_follows_prepare_and_an_untimed_launch(self) -> None:
        expected = ["prepare", "launch", "start gated", "timed", "timed", "stop"]
        self.assertEqual(self.last_sample("plain"), expected)

    def test_a_long_launch_is_never_timed_on_the_state_that_another_left(self) -> None:
        events = self.sampling(f"--variant plain {ONE_SIZE}", slowdown="100")
        steps = [event.split()[0] for event in events if event.startswith(("prepare", "timed"))]
        self.assertEqual(steps[:8], ["prepare", "timed"] * 4)
        self.assertEqual(steps.count("timed"), 4)

    def test_each_turn_and_each_count_begins_with_an_empty_cache(self) -> None:
        events = self.sampling(f"{COPY} {ONE_SIZE}")
        steps = [
            e.split()[2] if " " in e else e for e in events if e.startswith(("flush", "timed"))
        ]
        turns = [step for step, _ in groupby(steps)]
        self.assertEqual(turns, ["flush", "plain", "flush", "wide", "flush", "bulk"] * 2)
        events = self.measure(f"{COPY} {ONE_SIZE}").events
        counted = events.index("counted global/copy wide 200000000")
        before = [event.split()[0] for event in events[counted - 3 : counted]]
        self.assertEqual(before, ["flush", "prepare", "launch"])

    def test_no_point_finds_lines_that_another_has_made_persist(self) -> None:
        options = f"{COPY} --variant plain --set bytes=1Mi,2Mi"
        large = f"stop persisting {500 << 20}"
        events = self.measure(options, persisting="1", own_mib="500").events
        kinds = ("launch", "timed", "counted")
        steps = [e.split()[-1] for e in events if e.startswith(kinds) or e == large]
        turns = [step for step, _ in groupby(steps)]
        points, resets = turns[::2], turns[1::2]
        self.assertEqual(points[:4], [str(1 << 20), str(2 << 20)] * 2)
        self.assertEqual(resets, [str(500 << 20)] * len(points))

    def test_a_graph_is_captured_once_and_replayed_behind_the_gate(self) -> None:
        expected = ["prepare", "launch"] + ["start gated", "replay", "stop"] * 3
        self.assertEqual(self.last_sample("btree", "--set keys=1K"), expected)
        run = self.measure("--variant btree --quick --counters off")
        self.assertEqual(run.starting("begin", "destroy"), ["begin graph", "destroy graph"])

    def test_a_launch_that_fills_a_sample_needs_no_graph(self) -> None:
        run = self.measure("--variant btree --quick --counters off", slowdown="3e7")
        self.assertEqual((run.column("time_us"), run.starting("begin")), (["1000"], []))

    def test_a_graph_that_cannot_be_made_fails_its_case(self) -> None:
        run = self.measure("--variant btree,plain --quick", status=1, refusal="end graph")
        self.assertEqual(run.column("status"), ["ok", "failed"])
        self.assertEqual(run.starting("replay"), [])

    def test_a_cold_sample_is_one_launch_after_a_flush(self) -> None:
        expected = ["prepare", "flush", "start ungated", "timed", "stop"]
        self.assertEqual(self.last_sample("chase"), expected)

    def test_prepared_caches_are_left_alone(self) -> None:
        self.assertEqual(self.last_sample("queued"), ["prepare", "start gated", "timed", "stop"])

    def test_the_host_never_waits_behind_the_gate(self) -> None:
        expected = ["prepare", "start ungated", "timed", "stop"]
        self.assertEqual(self.last_sample("host-sync"), expected)

    def test_variants_take_turns(self) -> None:
        timed = [event for event in self.sampling(f"{COPY} {ONE_SIZE}") if "timed" in event]
        turns = [variant for variant, _ in groupby(event.split()[2] for event in timed)]
        self.assertEqual(turns, ["plain", "wide", "bulk"] * 2)

    def test_counters_are_read_afterwards_in_one_session(self) -> None:
        run = self.measure()
        self.assertEqual(run.starting("session"), [f"session {CASES}"])
        phases = [phase for phase, _ in groupby(e[0] for e in run.starting("timed", "counted"))]
        self.assertEqual(phases, ["t", "c"])
        counted = run.events.index("counted global/latency chase 16384")
        self.assertEqual(run.events[counted - 1], "flush")

    def test_a_long_sweep_is_counted_in_parts_and_gives_all_memory_back(self) -> None:
        sizes = ",".join(str(8 * n) for n in range(1, 101))
        run = self.measure(f"--experiment global/copy --set bytes={sizes}")
        self.assertEqual(run.starting("session"), ["session 258", "session 42"])
        self.assertEqual(run.column("evidence"), ["confirmed"] * 300)
        self.assertEqual(len(run.starting("release")), 100)

    def test_profile_launches_each_case_once_and_writes_nothing(self) -> None:
        run = self.command("--profile", "--quick")
        self.assertEqual(len(run.starting("launch")), 10)
        self.assertEqual(len(set(run.starting("launch"))), 10)
        self.assertEqual(run.starting("start", "probe", "flush", "open counters", "session"), [])
        self.assertEqual((run.stdout, self.files()), ("", []))

    def test_profile_still_tells_of_failed_and_skipped_cases(self) -> None:
        run = self.command("--profile", "--quick", status=1, wrong="* wide *", sm="80")
        self.assert_says(run.stderr, "wide at bytes=200M failed", "bulk at bytes=200M is skipped")


class Checks(FakeCase):
    def test_a_wrong_answer_has_no_value_and_is_never_timed(self) -> None:
        run = self.measure(status=1, wrong="* wide 400000000")
        row = run.row(status="failed")
        self.assertEqual((row["variant"], row["x"]), ("wide", "400000000"))
        self.assertEqual([row[name] for name in ("value", "time_us", "evidence")], [""] * 3)
        self.assertEqual(len(run.column("value", status="ok")), CASES - 1)
        self.assertNotIn("timed global/copy wide 400000000", run.events)
        self.assert_says(run.stderr, "failed: the answer is 2b", f"1 of {CASES} cases failed")

    def test_a_card_that_goes_wrong_while_it_is_timed_fails(self) -> None:
        row = self.measure("--variant plain --quick", 1, wrong_from="10").row()
        self.assertEqual((row["status"], row["value"]), ("failed", ""))
        self.assertEqual(row["note"], "the answer is 2b, after it was timed")

    def test_an_idle_kernel_cannot_pass_on_the_answer_before_it(self) -> None:
        run = self.measure("--quick", status=1, idle="* @(wide|host-copy) *")
        self.assertEqual(run.column("variant", status="failed"), ["wide", "host-copy"])
        self.assertEqual(set(run.column("note", status="failed")), {"the answer is " + "f" * 16})

    def test_refuted_evidence_is_a_warning(self) -> None:
        run = self.measure(f"{COPY} --quick", cached="* wide *")
        self.assertEqual(run.column("evidence"), ["confirmed", "refuted", "confirmed"])
        self.assertEqual(run.column("level"), ["DRAM", "L2", "DRAM"])
        self.assertEqual(run.column("peak_pct"), ["25", "", "75"])
        self.assertEqual(run.row(variant="wide")["value"], "2000")
        self.assert_says(run.stderr, "wide at bytes=200M is refuted", "refute 1 of the cases")

    def test_a_counter_that_is_refused_is_named_and_the_others_are_kept(self) -> None:
        run = self.measure("--quick --counters on", refused_metric="texture_sectors")
        self.assertEqual(run.stderr.count("texture_sectors is left out: CUPTI refuses it"), 1)
        self.assertEqual(set(run.column("texture_sectors")), {""})
        self.assertEqual(set(run.column("evidence")), {"confirmed"})

    def test_without_counters_the_level_is_inferred(self) -> None:
        run = self.measure(f"{COPY} --quick --counters off")
        row = run.row(variant="plain")
        self.assertEqual((row["level"], row["flags"]), ("DRAM", "inferred"))
        self.assertEqual((row["evidence"], row["dram_read_bytes"]), ("", ""))
        self.assertEqual(run.starting("open counters", "session"), [])


if __name__ == "__main__":
    main()
