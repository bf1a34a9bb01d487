"""Usage: embed.py OUTPUT.c FILE...  Writes the files as the `assets` of files.h."""

import sys
from pathlib import Path


def main(output: Path, files: "list[Path]") -> None:
    lines = ['#include "harness/support/files.h"', "const Asset assets[] = {"]
    for file in files:
        # An array, since C11 promises only 4095 characters to a string literal.
        numbers = ",".join(str(byte) for byte in file.read_bytes())
        lines.append(f'{{"{file.name}", (const char *)(const unsigned char[]){{{numbers},0}}}},')
    lines.append("{0, 0}};\n")
    output.write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
