"""Runs the examples of the manual's page on patterns, and that of the README, as on a laptop."""

import os
import re
import subprocess

from bench_case import BENCH, BenchCase, main
from synthetic import ROOT

# A command behind $, and the output below it. A line of ... stands for any lines.
EXAMPLE = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)


class Manual(BenchCase):
    def test_each_example_prints_what_is_shown(self) -> None:
        (self.folder / "bench").symlink_to(BENCH)
        laptop = os.environ | {
            "PATH": f"{self.folder}:{os.environ['PATH']}",
            "CUDA_VISIBLE_DEVICES": "",
        }
        for page, count in (("docs/patterns.md", 6), ("README.md", 1)):
            examples = EXAMPLE.findall((ROOT / page).read_text())
            # Those on the recorded runs are generated.
            examples = [example for example in examples if "results/" not in example[0]]
            self.assertGreaterEqual(len(examples), count)
            for command, shown in examples:
                command = command.replace("scripts/run", "bench")
                printed = subprocess.run(
                    command,
                    shell=True,
                    cwd=self.folder,
                    env=laptop,
                    text=True,
                    capture_output=True,
                    check=False,
                ).stdout
                lines = (
                    "(?:.*\n)*" if x.strip() == "..." else re.escape(x)
                    for x in shown.splitlines(True)
                )
                self.assertRegex(printed, rf"\A{''.join(lines)}\Z", command)


if __name__ == "__main__":
    main()
