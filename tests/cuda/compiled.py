"""Reads the kernels out of a compiled program, as PTX or as SASS."""

import re
import subprocess
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

PTX_INSTRUCTION = re.compile(r"(?:^|[{;])\s*(?:@!?%?\w+ +)?([a-z][^;\n]*)(?=;)", re.M)
SASS_INSTRUCTION = re.compile(r"/\*[0-9a-f]{4,}\*/\s+(?:@!?\w+ +)?(.*?) *;")


@dataclass
class Kernel:
    symbol: str
    name: str  # as in the source, with template arguments
    arch: int
    instructions: list[str]  # without their predicates

    def having(self, pattern: str) -> list[str]:
        return [text for text in self.instructions if re.match(pattern, text)]


def named(kernels: list[Kernel], glob: str) -> list[Kernel]:
    found = [kernel for kernel in kernels if fnmatchcase(kernel.name, glob)]
    if not found:
        raise LookupError(f"no kernel is named {glob}")
    return found


def output_of(*command: str | Path, given: str = "") -> str:
    return subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout


def names_of(symbols: list[str]) -> dict[str, str]:
    names = output_of("c++filt", "--no-params", given="\n".join(symbols))
    names = names.replace("(anonymous namespace)::", "").replace(" >", ">")
    return dict(zip(symbols, names.splitlines(), strict=True))


def read_ptx(program: Path) -> list[Kernel]:
    """The build leaves each file's PTX in the program as text that ends with a NUL."""
    entries = [
        (int(arch), *entry)
        for arch, module in re.findall(rb"\.target sm_(\d+)([^\0]*)", program.read_bytes())
        for entry in re.findall(r"\.entry (\w+)(.*?)(?=\.entry |\Z)", module.decode(), re.S)
    ]
    names = names_of([symbol for _, symbol, _ in entries])
    return [
        Kernel(symbol, names[symbol], arch, PTX_INSTRUCTION.findall(body))
        for arch, symbol, body in entries
    ]


def read_sass(program: Path, kernel: Kernel) -> list[Kernel]:
    """The kernel's machine code for each architecture."""
    listing = output_of("cuobjdump", "--dump-sass", "--function", kernel.symbol, program)
    return [
        replace(kernel, arch=int(cubin.split()[0]), instructions=SASS_INSTRUCTION.findall(cubin))
        for cubin in listing.split("code for sm_")[1:]
        if kernel.symbol in cubin
    ]
