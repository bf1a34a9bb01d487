"""Reads the kernels out of a compiled program, as PTX or as SASS."""

import re
import subprocess
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path


@dataclass
class Kernel:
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
    return subprocess.run(
        command, input=given, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def demangled(kernels: list[Kernel]) -> list[Kernel]:
    names = output_of("c++filt", "--no-params", given="\n".join(kernel.name for kernel in kernels))
    for kernel, name in zip(kernels, names.splitlines(), strict=True):
        kernel.name = name.replace("(anonymous namespace)::", "").replace(" >", ">")
    return kernels


def read_ptx(program: Path) -> list[Kernel]:
    """The build leaves each file's PTX in the program as text that ends with a NUL."""
    kernels = []
    for arch, module in re.findall(rb"\.target sm_(\d+)([^\0]*)", program.read_bytes()):
        for name, body in re.findall(r"\.entry (\w+)(.*?)(?=\.entry |\Z)", module.decode(), re.S):
            instructions = re.findall(
                r"(?:^|[{;])\s*(?:@!?%?\w+ +)?([a-z][^;\n]*)(?=;)", body, re.M
            )
            kernels.append(Kernel(name, int(arch), instructions))
    return demangled(kernels)


def read_sass(program: Path) -> list[Kernel]:
    kernels = []
    for cubin in output_of("cuobjdump", "--dump-sass", program).split("code for sm_")[1:]:
        arch = int(cubin.split()[0])
        for function in cubin.split("Function : ")[1:]:
            instructions = re.findall(r"/\*[0-9a-f]{4,}\*/\s+(?:@!?\w+ +)?(.*?) *;", function)
            kernels.append(Kernel(function.split()[0], arch, instructions))
    return demangled(kernels)
