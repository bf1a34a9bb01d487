"""Runs a test with the package laid out as in a wheel: with_package.py BENCH CORE TEST..."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


def main(bench: str, core: str, *test: str) -> int:
    with tempfile.TemporaryDirectory() as site:
        package = shutil.copytree(CHECKOUT / "python/membench", Path(site, "membench"))
        (package / "bench").symlink_to(Path(bench).resolve())
        (package / "_core.so").symlink_to(Path(core).resolve())
        paths = {"PYTHONPATH": f"{site}:{CHECKOUT / 'tests/results'}"}
        return subprocess.call([sys.executable, "-B", *test], env=os.environ | paths)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
