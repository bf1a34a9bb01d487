"""What the tests of report, compare and check share. Each takes the path of bench as argument."""

import csv
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from synthetic import ROOT, Row, as_csv

BENCH = Path(sys.argv[1]).resolve()
SKIPPED = 77
AWKWARD_LABEL = '=1+1 `touch ran` <b>"a,b"_é \\n %s @x'


# A full run of an H100, as release 5edfa3f wrote it. It stays for good.
RELEASED = ROOT / "tests/results/released/5edfa3f.csv"
# Some experiments of another, from release 609b661.
SECOND_RELEASE = RELEASED.with_name("609b661.csv")
# Some experiments and columns of real runs, which no new recording changes.
H100, REPEAT, H200 = (
    ROOT / f"tests/results/frozen/{name}.csv" for name in ("h100", "h100-again", "h200")
)
# The project's own runs. Tests ask of them only what holds for any sound run of a whole suite.
RECORDED = [ROOT / f"results/{name}.csv" for name in ("h200", "h100")]


def read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


class BenchCase(unittest.TestCase):
    # The least that --out takes for an earlier result file.
    EARLIER = "format,run,gpu,experiment,variant,x_name,x,params,value,unit,status,role\n"

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def save(self, name: str, content: list[Row] | str | bytes) -> str:
        content = as_csv(content) if isinstance(content, list) else content
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def released_rows(self) -> list[Row]:
        return read(RELEASED)

    def save_all(self, runs: list[list[Row]]) -> list[str]:
        return [self.save(f"{number}.csv", run) for number, run in enumerate(runs)]

    def bench(
        self, *arguments: str, status: int = 0, env: dict[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            [BENCH, *arguments],
            cwd=self.folder,
            env=env,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def assert_says(self, text: str, *parts: str) -> None:
        """Line breaks and alignment do not matter."""
        for part in parts:
            self.assertIn(part, " ".join(text.split()))


def main(missing: str = "") -> None:
    if missing:
        print(f"needs {missing}")
        sys.exit(SKIPPED)
    unittest.main(argv=sys.argv[:1] + sys.argv[2:])
