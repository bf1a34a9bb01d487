"""Cases that depend on the GPU (search_experiments.c) still match between runs."""

import json
import random

from bench_case import main
from fake_case import FakeCase


class Searches(FakeCase):
    def map(self, **fake: str) -> dict:
        return json.loads(self.command("map", "--json", **fake).stdout)["runs"][0]

    def test_a_size_is_found_to_one_percent_through_noise(self) -> None:
        generator = random.Random(1)
        for _ in range(8):
            size = round(2 ** generator.uniform(13, 21))
            found = self.map(cache=str(size), noise="0.02")["parameters"]["own.bytes"]
            self.assertTrue(0.99 * size < found["low"] <= found["value"] < found["high"], found)
            self.assertLess(found["high"], 1.01 * size)

    def test_without_a_step_the_map_says_so(self) -> None:
        run = self.map(cache="1e9", noise="0.02")
        self.assertNotIn("own.bytes", run["parameters"])
        self.assertEqual(run["notes"], ["own.bytes is absent: no clear step from 1 KiB to 4 MiB."])

    def test_the_map_runs_only_what_names_a_parameter(self) -> None:
        run = self.command("map", "--out", "out.csv")
        self.assertEqual(run.column("experiment"), ["own/cache"])

    def test_cards_with_different_sizes_have_the_same_cases(self) -> None:
        self.command("--out=large.csv", cache="200000")
        self.command("--out=small.csv", cache="100000")
        self.assertNotIn("Left out", self.bench("compare", "large.csv", "small.csv").stdout)
        verdict = self.bench("check", "--baseline", "large.csv", "small.csv", status=1).stdout
        self.assert_says(verdict, "own/cache is 50% worse")

    def test_a_case_that_does_not_exist_leaves_a_row_only_if_it_is_first(self) -> None:
        run = self.measure()
        self.assertEqual(run.column("x", experiment="own/sms"), ["96", "97", "98", "99"])
        row = self.measure("--experiment own/sms --set sm=100..102").row()
        self.assertEqual((row["status"], row["note"]), ("skipped", "needs more SMs"))

    def test_points_shorter_than_a_time_slice_need_no_probe_unless_the_gpu_was_busy(self) -> None:
        options = "--experiment own/cache --set stride=1..4"  # one probe wakes the GPU up
        self.assertEqual(len(self.measure(options).starting("probe")), 1 + 5)
        self.assertEqual(len(self.measure(options, launch_us="100").starting("probe")), 1 + 1)
        run = self.measure(options, launch_us="100", busy="probe 1")
        probed = [note.endswith("using the GPU") for note in run.column("note")]
        self.assertEqual(probed, [True, False, False, False])

    def test_each_prepare_is_undone_before_the_next(self) -> None:
        events = self.measure("--experiment own/limit").starting("limit")
        self.assertGreater(len(events), 40)
        self.assertEqual([e.replace(" ", " back from ") for e in events[::2]], events[1::2])

    def test_a_bad_range_is_refused(self) -> None:
        for values, message in {
            "5..4": "runs backwards",
            "..4": "sm cannot be ''",
            "0..1T": "sm cannot be '1T'",
            "0..900G": "at most 256 values",
        }.items():
            self.assert_refused("--set", f"sm={values}", saying=message)

    def test_the_rest_of_memory_does_not_depend_on_earlier_points(self) -> None:
        alone = self.measure("--experiment own/rest").row()["work"]
        self.assertEqual(self.measure().row(experiment="own/rest")["work"], alone)
        self.assertGreater(int(alone), 15 << 30)

    def test_the_rest_of_a_shared_card_is_left_alone(self) -> None:
        for fake in [{"processes": "2"}, {"free_mib": "14000"}]:
            run = self.measure("--experiment own/rest", 0, **fake)
            self.assertEqual(run.row()["flags"], "no-memory shared-card")
            self.assertEqual(run.starting("allocate", "map"), [])

    def test_the_rest_is_given_back_if_a_neighbour_takes_some_meanwhile(self) -> None:
        run = self.measure("--experiment own/rest", arrival="map *", neighbour_mib="9000")
        self.assertEqual((run.row()["status"], run.row()["flags"]), ("skipped", "no-memory"))
        self.assertEqual(len(run.starting("unmap")), len(run.starting("map")) - 1)


main()
