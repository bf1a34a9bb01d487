"""Bad usage, help, `list` and `doctor`."""

import json
import os
import re

from bench_case import main
from fake_case import FakeCase
from synthetic import ROOT

BAD_USAGE = {
    "lsit": "Did you mean 'list'?",
    "list all": "unknown experiment 'all'",
    "doctor now": "unexpected argument 'now': see `bench doctor --help`",
    "--qiuck": "Did you mean '--quick'?",
    "--quick texture": "unexpected argument 'texture'",
    "--out": "--out needs a value",
    "--out --quick": "--out needs a value",
    "report --out --png a.csv": "--out needs a value",
    "check a.csv --baseline --json": "--baseline needs a value",
    "report --text -- --a.csv": "cannot read --a.csv",
    "--suite textrue": "Did you mean 'texture'? Choose from: global, sync, texture",
    "--experiment nothing/*": "Choose from: global/copy, global/latency",
    "--suite sync --variant wide": "unknown variant 'wide'",
    "--set kyes=1": "Did you mean 'keys'?",
    "--set keys": "--set takes AXIS=VALUE",
    "--set keys=": "keys is given no value",
    "--set keys=0": "keys cannot be '0': it takes whole numbers from 1 to 2147483647",
    "--set keys=-1": "keys cannot be '-1'",
    "--set keys=1e99": "keys cannot be '1e99'",
    "--set keys=12abc": "keys cannot be '12abc'",
    "--experiment global/copy --set bytes=12": (
        "global/copy: bytes cannot be '12': it takes multiples of 8"
    ),
    "--set dist=unifrom": "Did you mean 'uniform'?",
    "--seed 4294967296": "from 0 to 4294967295",
    "--counters maybe": "Choose from: auto, on, off",
    "--device first": "an index, a UUID",
    "--device all --out one.csv": "give --out a folder",
    "--profile --out one.csv": "--profile writes no file",
    "--queries queries.txt": "--queries needs --table",
    "--table missing.txt": "cannot read missing.txt",
}


class Usage(FakeCase):
    def test_health_needs_cases_to_measure(self) -> None:
        self.assert_refused("health", saying="names .health_cases")

    def test_bad_usage_is_refused_before_the_gpu_is_touched(self) -> None:
        for line, message in BAD_USAGE.items():
            with self.subTest(line):
                self.assert_refused(*line.split(), saying=message)

    def test_help_and_version_need_no_gpu(self) -> None:
        for line, start in {
            "--version": "cuda-membench v",
            "--help": "bench doctor",
            "run -h": "Usage: bench [OPTION]",
            "list --help": "Usage: bench list",
            "doctor -h": "Usage: bench doctor",
        }.items():
            with self.subTest(line):
                run = self.command(*line.split())
                self.assert_says(run.stdout, start)
                self.assertEqual((run.stderr, run.events), ("", []))

    def test_help_and_the_manual_name_every_option(self) -> None:
        manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
        commands = re.findall(r"^  bench (\w+)", self.command("--help").stdout, re.MULTILINE)
        self.assertIn("check", commands)
        for command in commands:
            with self.subTest(command):
                known = self.command(command, "--nothing", status=2).stderr.split("Choose from: ")
                text = self.command(command, "--help").stdout
                described = re.findall(r"^  (--\w+)", text, re.MULTILINE)
                self.assertCountEqual([*described, "--help"], known[1].strip().split(", "))
                self.assertEqual([name for name in described if name not in manual], [])
                self.assertLessEqual(max(map(len, text.splitlines())), 100)

    def test_list_shows_what_can_be_chosen_and_needs_no_gpu(self) -> None:
        self.assertEqual(self.command("list").stdout.count("\n"), 4)
        self.assertEqual(self.command("list", "--suite=global").stdout.count("\n"), 2)
        run = self.command("list", "copy", "SEAR")
        self.assert_says(
            run.stdout,
            "global/copy (GB/s) Do wide loads copy faster?",
            "plain baseline plain loads wide candidate wide loads",
            "bytes=200M,400M,800M multiples of 8 from 8 to 1024Gi",
            "dist=log one of log,uniform,clustered",
            "also keys=1M order=sorted",
        )
        self.assertEqual(run.events, [])


class Json(FakeCase):
    def test_list_has_each_experiment_with_its_values_as_numbers(self) -> None:
        listing = json.loads(self.command("list", "--json").stdout)
        self.assertEqual((listing["format"], len(listing["experiments"])), (1, 4))
        search = listing["experiments"][-1]
        self.assertEqual((search["name"], search["better"]), ("texture/search", "higher"))
        self.assertEqual(search["axes"][0]["values"], [1000, 1000000])
        self.assertEqual(search["axes"][1]["choices"], ["log", "uniform", "clustered"])
        self.assertEqual(list(search["inputs"]), ["table", "queries"])

    def test_doctor_gives_one_object_even_if_a_card_crashes(self) -> None:
        fake = {"gpus": "2", "crash": "monitor GPU-fa4e0*"}
        found = json.loads(self.command("doctor", "--json", status=0, **fake).stdout)
        self.assertEqual(found["usable_gpus"], 1)
        obstacles = [c for c in found["checks"] if not c["ok"] and c["topic"] != "gnuplot"]
        self.assertEqual([(check["gpu"], check["topic"]) for check in obstacles], [(0, "GPU")])
        none = json.loads(self.command("doctor", "--json", status=3, gpus="0").stdout)
        self.assertIn("no GPU", none["checks"][-1]["text"])


class Doctor(FakeCase):
    def obstacles(self, status: int = 0, /, **fake: str) -> list[str]:
        lines = self.command("doctor", status=status, **fake).stdout.splitlines()
        return [line for line in lines if line.startswith("obstacle") and "gnuplot" not in line]

    def test_a_healthy_machine_is_described(self) -> None:
        self.assertEqual(self.obstacles(gpus="2", processes="3"), [])
        self.assert_says(
            self.command("doctor", gpus="2", processes="3").stdout,
            "was built with CUDA 13.0",
            "GPU 1 ok GPU NVIDIA F100 16GB, GPU-fa4e1-0000, compute capability 9.0, 100 SMs",
            "ok driver supports CUDA 13.0",
            "ok processes 2 more on this GPU, idle for now",
            "ok counters can be read",
        )

    def test_each_obstacle_has_a_remedy(self) -> None:
        for status, fake, remedy in [
            (0, {"obstacle": "1"}, "Run with sudo"),
            (0, {"busy": "*"}, "others took 50% of the GPU's time"),
            (0, {"throttle": "power cap"}, "power cap. Rows will be flagged throttled"),
            (0, {"clock_mhz": "1000"}, "nvidia-smi -q -d PERFORMANCE"),
            (0, {"no_nvml": "1"}, "NVIDIA_DRIVER_CAPABILITIES"),
            (3, {"driver": "12040"}, "Update the driver"),
            (3, {"code": "0"}, "-Dgpu_archs=90"),
            (3, {"crash": "count"}, "dmesg"),
        ]:
            with self.subTest(remedy):
                (obstacle,) = self.obstacles(status, **fake)
                self.assert_says(obstacle, remedy)

    def test_a_card_that_crashes_is_named_and_the_next_is_checked(self) -> None:
        run = self.command("doctor", gpus="2", crash="monitor GPU-fa4e0*")
        self.assertRegex(run.stdout, r"(?s)GPU 0\n.*fa4e0.*crashed or hung.*GPU 1\n.*can be read")

    def test_a_missing_gnuplot_is_no_reason_not_to_measure(self) -> None:
        run = self.finish(self.start("doctor", env=os.environ | {"PATH": str(self.folder)}))
        self.assert_says(run.stdout, "obstacle gnuplot not found", "gnuplot-nox")


if __name__ == "__main__":
    main()
