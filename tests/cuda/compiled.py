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
    """That of the newest architecture. Each file's PTX is in there as text that ends with a NUL."""
    modules = re.findall(rb"\.target sm_(\d+)([^\0]*)", program.read_bytes())
    newest = max(int(arch) for arch, _ in modules)
    entries = [
        entry
        for arch, module in modules
        if int(arch) == newest
        for entry in re.findall(r"\.entry (\w+)(.*?)(?=\.entry |\Z)", module.decode(), re.S)
    ]
    names = names_of([symbol for symbol, _ in entries])
    return [
        Kernel(symbol, names[symbol], newest, PTX_INSTRUCTION.findall(body))
        for symbol, body in entries
    ]


def read_sass(program: Path, kernels: list[Kernel], *globs: str) -> list[Kernel]:
    """The machine code of the kernels with these names, for each architecture."""
    wanted = {kernel.symbol: kernel for glob in globs for kernel in named(kernels, glob)}
    listing = output_of("cuobjdump", "--dump-sass", "--function", ",".join(wanted), program)
    found = [
        replace(wanted[symbol], arch=int(arch), instructions=SASS_INSTRUCTION.findall(code))
        for arch, cubin in re.findall(r"code for sm_(\d+)(.*?)(?=code for sm_|\Z)", listing, re.S)
        for symbol, code in re.findall(r"Function : (\w+)(.*?)(?=Function : |\Z)", cubin, re.S)
    ]
    if missing := wanted.keys() - {kernel.symbol for kernel in found}:
        raise LookupError(f"no machine code for {missing}: see read_as_sass in meson.build")
    return found
