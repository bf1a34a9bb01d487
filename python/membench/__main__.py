"""The command `membench`, which is `bench`."""

import os
import sys
from pathlib import Path


def main() -> None:
    bench = str(Path(__file__).with_name("bench"))
    os.execv(bench, [bench, *sys.argv[1:]])


if __name__ == "__main__":
    main()
