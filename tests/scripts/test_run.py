"""What scripts/run decides, in a copy of the checkout with stand-ins for the programs it calls."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
UTILITIES = (
    "awk bash cat cp dirname env grep mkdir mktemp paste realpath rm sed sort tee timeout uname"
)

# Each stand-in first notes its call in $CALLS.
STAND_INS = {
    "apt-get": "exit 100",
    "c++": "",
    "cc": "",
    "gnuplot": "",
    "meson": '[ "$1" = --version ] && echo 1.0.1 || { mkdir -p "$2" && : >"$2/build.ninja"; }',
    "ninja": 'cp "$PATH_TO_BENCH" "$2"; echo compiling',
    "nvcc": "echo 'Cuda compilation tools, release 13.0, V13.0.88'",
    "nvidia-smi": r"printf '9.0\n6.1\n12.0\n9.0\n'",
    "sudo": '"$@"',
}
WRITES_ONE_FILE = ': >"my run.csv"; echo "Wrote 7 rows to my run.csv" >&2'


class Run(unittest.TestCase):
    def setUp(self) -> None:
        self.top = Path(tempfile.mkdtemp(suffix=" with space")).resolve()
        self.addCleanup(shutil.rmtree, self.top)
        self.checkout, self.programs, self.home = (self.top / n for n in ["clone", "bin", "home"])
        shutil.copytree(CHECKOUT / "scripts", self.checkout / "scripts")
        shutil.copy(CHECKOUT / "environment.yml", self.checkout)
        for folder in [self.programs, self.home, self.checkout / "results"]:
            folder.mkdir()
        for name in UTILITIES.split():
            (self.programs / name).symlink_to(shutil.which(name))
        for name, script in STAND_INS.items():
            self.stand_in(name, script)
        self.bench_measures(WRITES_ONE_FILE)

    def stand_in(self, name: str, script: str) -> None:
        (self.programs / name).write_text(f'#!/bin/sh\necho "{name} $*" >>"$CALLS"\n{script}\n')
        (self.programs / name).chmod(0o755)

    def bench_measures(self, script: str) -> None:
        self.stand_in("bench", f'[ "$1" != report ] || exit 0\n{script}')

    def run_script(self, *arguments: str, status: int = 0, script: str = "run", **env: str) -> None:
        calls = self.top / "calls"
        calls.write_text("")
        env |= {"PATH": self.programs, "HOME": self.home}
        env |= {"CALLS": calls, "PATH_TO_BENCH": self.programs / "bench"}
        result = subprocess.run(
            [self.checkout / "scripts" / script, *arguments],
            cwd=self.home,
            env=env,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stderr)
        self.stdout, self.stderr, self.calls = result.stdout, result.stderr, calls.read_text()

    def test_builds_for_the_gpus_present_then_measures_here_and_draws(self) -> None:
        self.run_script("--table", "mesh.txt")
        self.assertIn("-Dgpu_archs=90,120\n", self.calls)
        self.assertIn("bench --table mesh.txt\n", self.calls)
        self.assertIn("bench report --out my run-report -- my run.csv\n", self.calls)
        self.assertEqual(os.listdir(self.home), ["my run.csv"])
        self.assertNotIn("apt-get", self.calls)

    def test_all_devices_share_a_report_even_if_a_case_failed(self) -> None:
        self.bench_measures('for f in a b; do : >$f; echo "Wrote 1 rows to $f" >&2; done; exit 1')
        self.run_script("--device", "all", status=1)
        self.assertIn("bench report --out a-report -- a b\n", self.calls)

    def test_a_report_is_redrawn_in_place_unless_bench_has_no_record_of_it(self) -> None:
        for name in ("my run-report/index.html", "my run-2-report/index.html"):
            (self.home / name).parent.mkdir()
            (self.home / name).touch()
        (self.home / "my run-2-report/.bench-report").mkdir()
        self.run_script()
        self.assertIn("bench report --out my run-2-report -- my run.csv\n", self.calls)

    def test_standard_output_is_left_to_bench(self) -> None:
        self.bench_measures("echo format,run")
        self.run_script("--out", "-")
        self.assertEqual(self.stdout, "format,run\n")
        self.assertNotIn("bench report", self.calls)

    def test_no_gpu_draws_what_was_recorded_and_needs_no_cuda(self) -> None:
        self.stand_in("nvidia-smi", "echo 'No devices were found'; exit 6")
        self.run_script()
        self.assertIn("No GPU", self.stderr)
        self.assertIn("-Dcuda=disabled\n", self.calls)
        self.assertRegex(self.calls, "bench report --out .* --title Recorded")
        self.run_script("--out", "run.csv", status=3)
        self.run_script("--table", "mesh.txt", status=3)
        self.assertIn("neither checked nor used: --table mesh.txt", self.stderr)

    def test_commands_that_measure_name_the_missing_gpu(self) -> None:
        (self.programs / "nvidia-smi").unlink()
        self.bench_measures('[ "$2" = run.csv ] || exit 3')
        for command in ("health", "map"):
            self.run_script(command, status=3)
            self.assertIn("No GPU", self.stderr)
        self.run_script("map", "run.csv")
        self.assertNotIn("No GPU", self.stderr)

    def test_a_mistyped_command_is_left_to_bench_even_with_no_gpu(self) -> None:
        (self.programs / "nvidia-smi").unlink()
        self.bench_measures("exit 2")
        self.run_script("lsit", status=2)
        self.assertNotIn("bench report", self.calls)

    def test_a_gpu_that_cuda_cannot_see_is_an_error(self) -> None:
        self.bench_measures("echo 'bench: no GPU: none is visible' >&2; exit 3")
        self.run_script(status=3)
        self.assertIn("--title Recorded", self.calls)

    def test_other_errors_draw_nothing(self) -> None:
        for status in [2, 3]:
            self.bench_measures(f"echo 'bench: something else' >&2; exit {status}")
            self.run_script(status=status)
            self.assertNotIn("bench report", self.calls)

    def test_offline_without_gnuplot_it_still_measures(self) -> None:
        (self.programs / "gnuplot").unlink()
        self.run_script("--quick")
        self.assertIn("apt-get: gnuplot-nox\n", self.stderr)
        self.assertIn("bench --quick\n", self.calls)
        self.assertIn("nothing was drawn", self.stderr)

    def test_conda_supplies_only_what_is_missing(self) -> None:
        self.stand_in("nvcc", "echo 'Cuda compilation tools, release 12.6, V12.6.85'")  # no sm_120
        self.stand_in("mamba", "exit 1")
        self.run_script(status=1)
        self.assertRegex(self.calls, "mamba create .* cuda-nvcc cuda-version=12.8 ")
        self.assertNotIn("gnuplot", self.stderr)
        self.assertIn("could not be installed: nvcc", self.stderr)

    def test_the_toolkit_is_the_newest_that_the_driver_supports(self) -> None:
        self.stand_in("mamba", "exit 1")
        for driver, nvcc, asked in [
            ("CUDA Version: 13.1", "12.6.85", "cuda-version>=12.8,<=13.1 "),
            ("CUDA UMD Version: 13.3", "12.6.85", "cuda-version>=12.8,<=13.3 "),
            ("CUDA Version: 12.9", "13.0.88", "cuda-version>=12.8,<=12.9 "),
            ("CUDA Version: 12.4", "12.6.85", "cuda-version=12.8 "),
            ("CUDA Version: 12.8", "12.9.86", None),
        ]:
            with self.subTest(driver=driver, nvcc=nvcc):
                self.stand_in("nvidia-smi", f'[ $# = 0 ] && echo "| {driver}  |" || echo 12.0')
                self.stand_in("nvcc", f"echo 'Cuda compilation tools, V{nvcc}'")
                self.run_script(status=int(bool(asked)))
                self.assertIn(asked or "-Dgpu_archs=120", self.calls)
                self.assertEqual(f"the driver supports {driver[-4:]}" in self.stderr, bool(asked))

    def test_root_finds_the_driver_under_wsl(self) -> None:
        self.bench_measures('echo "$PATH"')
        self.run_script("doctor")
        self.assertIn("/usr/lib/wsl/lib", self.stdout.strip().split(":"))

    def test_a_package_needs_a_version_and_conda(self) -> None:
        for arguments in (["12.4"], ["latest"], ["12.9", "13.0"]):
            self.run_script(*arguments, status=2, script="package")
            self.assertIn("from 12.6 on", self.stderr)
        self.run_script(status=1, script="package")
        self.assertIn("needs micromamba", self.stderr)
        self.stand_in("mamba", "exit 1")
        self.run_script("13.0", status=1, script="package")
        self.assertRegex(self.calls, r"package-13.0 .* cuda-version=13.0 .* sysroot_linux-\w+=2.28")

    def test_installing_can_be_turned_off(self) -> None:
        (self.programs / "gnuplot").unlink()
        self.run_script(MEMBENCH_INSTALL="no")
        self.assertNotIn("apt-get", self.calls)

    def test_help_builds_nothing_and_list_needs_no_gpu(self) -> None:
        (self.programs / "nvidia-smi").unlink()
        self.run_script("--help")
        self.assertIn("Usage: scripts/run", self.stdout)
        self.assertEqual(self.calls, "")
        self.run_script("list")
        self.assertRegex(self.calls, "(?s)-Dgpu_archs=75\n.*bench list\n$")


if __name__ == "__main__":
    unittest.main()
