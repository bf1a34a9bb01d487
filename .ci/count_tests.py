"""Adds up Meson's JSON test logs. Meson itself is content when every test was skipped."""

import json
import sys
from collections import Counter
from pathlib import Path


def main(logs: list[str]) -> int:
    results = Counter(
        json.loads(line)["result"] for log in logs for line in Path(log).read_text().splitlines()
    )
    passed, skipped = results["OK"], results["SKIP"]
    failed = results.total() - passed - skipped
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
