"""Which architectures toolkit/ chooses, in a project of its own with a stand-in for nvidia-smi."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PROJECT = "project('archs', 'c')\nsubdir('toolkit')\nmessage(nvcc_arch_args)\n"
# Lists the same architectures whatever the toolkit. It is not named nvcc: a wrapper would find it.
NVCC_STAND_IN = f"""[ $1 = --list-gpu-arch ] || exec '{sys.argv[1]}' "$@"
printf 'compute_%s\\n' 70 75 80 86 89 90 100 120"""


def set_up(gpus: str, *options: str) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "meson.build").write_text(PROJECT)
        for part in ("toolkit", "meson_options.txt"):
            (folder / part).symlink_to(CHECKOUT / part)
        for program, script in [("nvidia-smi", f"printf '%s\\n' {gpus}"), ("cuda", NVCC_STAND_IN)]:
            (folder / program).write_text(f"#!/bin/sh\n{script}\n")
            (folder / program).chmod(0o755)
        return subprocess.run(
            ["meson", "setup", "build", f"-Dnvcc={folder}/cuda", *options],
            cwd=folder,
            env=os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
            check=False,
        ).stdout


def code_of(output: str) -> str:
    return " ".join(re.findall(r",code=(\w+)", output))


class Archs(unittest.TestCase):
    def test_without_a_gpu_the_code_runs_on_any(self) -> None:
        output = set_up("No devices were found; exit 6")
        self.assertEqual(code_of(output), "sm_75 sm_90 compute_75 compute_90")
        self.assertIn("No GPU was found", output)

    def test_each_kind_of_supported_gpu_gets_its_code(self) -> None:
        output = set_up("9.0 7.0 8.6 9.0 '[N/A]'")
        self.assertEqual(code_of(output), "sm_90 sm_86 compute_90 compute_86")
        self.assertNotIn("No GPU", output)

    def test_a_gpu_that_the_toolkit_does_not_know_gets_the_generation_before(self) -> None:
        self.assertEqual(code_of(set_up("10.3 13.0")), "sm_100 sm_120 compute_100 compute_120")

    def test_a_list_wins_over_the_gpus_present(self) -> None:
        self.assertEqual(code_of(set_up("12.0", "-Dgpu_archs=90,80")), "sm_90 sm_80 compute_90")

    def test_all_is_every_generation(self) -> None:
        code = code_of(set_up("8.6", "-Dgpu_archs=all"))
        self.assertEqual(code, "sm_75 sm_80 sm_90 sm_100 sm_120 compute_120")

    def test_an_unknown_architecture_is_refused(self) -> None:
        self.assertIn('"103". gpu_archs takes "all", or', set_up("9.0", "-Dgpu_archs=103"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
