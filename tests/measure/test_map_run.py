"""`bench map` with no file measures what the map needs."""

import json

from bench_case import main
from fake_case import FakeCase


class MapRun(FakeCase):
    def test_only_variants_with_a_space_run_and_their_file_gives_the_same_map(self) -> None:
        for form in (["--all"], ["--json"]):
            run = self.command("map", *form, "--out", "out.csv", "--label=--mine")
            self.assertEqual(set(run.column("variant")), {"plain"})
            self.assertIn("--mine", run.stdout)
            self.assertIn("dram.read_gbs", run.stdout)
            self.assertEqual(self.command("map", *form, "out.csv").stdout, run.stdout)

    def test_the_drivers_figures_are_marked(self) -> None:
        found = json.loads(self.command("map", "--json").stdout)["runs"][0]["parameters"]
        self.assertEqual(
            {name: found[name]["value"] for name in found if found[name]["source"] == "driver"},
            {
                "sm.count": 100,
                "sm.threads": 1536,
                "sm.registers": 65536,
                "shared.bytes": 129 << 10,
                "shared.bytes_per_block": 128 << 10,
                "l2.driver_bytes": 32 << 20,
                "dram.bytes": 16 << 30,
                "dram.peak_gbs": 4000,
            },
        )

    def test_all_cards_share_one_object(self) -> None:
        run = self.command("map", "--json", "--device", "all", gpus="2")
        self.assertEqual(len({card["uuid"] for card in json.loads(run.stdout)["runs"]}), 2)
        self.assertEqual(len(self.files()), 2)

    def test_without_a_gpu_there_is_no_map(self) -> None:
        self.assertEqual(self.command("map", "--json", status=3, gpus="0").stdout, "")

    def test_bad_usage_is_refused(self) -> None:
        for line, message in {
            "--out -": "the map takes standard output",
            "--out --json": "--out needs a value",
            "--counters maybe": "Choose from: auto, on, off",
            "--jsno": "Did you mean '--json'?",
            "missing.csv": "missing.csv",
        }.items():
            with self.subTest(line):
                self.assert_refused("map", *line.split(), saying=message)


main()
