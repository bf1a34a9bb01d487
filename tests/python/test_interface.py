"""The package's two ends: the C header that it mirrors, and a Python with nothing installed."""

import ctypes
import os
import shlex
import subprocess
import sys
import unittest
from pathlib import Path

import membench
from bench_case import main
from synthetic import ROOT

meter = membench._meter
C_TYPES = {
    ctypes.c_bool: "bool",
    ctypes.c_double: "double",
    ctypes.c_size_t: "size_t",
    ctypes.c_uint: "unsigned",
}
STRUCTS = {
    meter.Gpu: "MbGpu",
    meter._Launch: "MbLaunch",
    meter.RawTiming: "MbTiming",
    meter.Tolerance: "MbTolerance",
    meter._Results: "MbResults",
    meter.Match: "MbMatch",
}


class Header(unittest.TestCase):
    def assert_true_in_c(self, claims: list[str]) -> None:
        lines = ["#include <membench/measure.h>", *(f'_Static_assert({c}, "{c}");' for c in claims)]
        compiler = shlex.split(os.environ.get("CC", "cc"))
        result = subprocess.run(
            [*compiler, "-fsyntax-only", "-I", ROOT / "include", "-xc", "-"],
            input="\n".join(lines),
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_each_struct_has_the_same_size_and_fields(self) -> None:
        claims = []
        for struct in ctypes.Structure.__subclasses__():
            if struct.__module__.startswith("membench"):
                name = STRUCTS[struct]
                claims.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
                for field, kind in struct._fields_:
                    member = f"(({name} *)0)->{field}"
                    claims.append(f"offsetof({name}, {field}) == {getattr(struct, field).offset}")
                    claims.append(f"sizeof({member}) == {ctypes.sizeof(kind)}")
                    if kind in C_TYPES:
                        claims.append(f"_Generic({member}, {C_TYPES[kind]}: 1, default: 0)")
        self.assertGreater(len(claims), 2 * len(STRUCTS))
        self.assert_true_in_c(claims)

    def test_each_constant_has_the_same_value(self) -> None:
        statuses = ["_OK", "_BAD_ARGUMENT", "_NO_GPU", "_NO_MEMORY", "_NO_COUNTERS"]
        elements = {
            "float16": "HALF",
            "bfloat16": "BFLOAT16",
            "float32": "FLOAT",
            "float64": "DOUBLE",
        }
        values = {
            **{name[1:]: getattr(meter, name) for name in statuses},
            **{f"caches_{name}": value for name, value in meter.CACHES.items()},
            **{name: 1 << bit for bit, name in enumerate(membench.timing.FLAGS)},
            **{name: membench._checks._FLOATS[dtype][0] for dtype, name in elements.items()},
        }
        self.assert_true_in_c(
            [f"MB_{name.upper().replace('-', '_')} == {value}" for name, value in values.items()]
        )


class BarePython(unittest.TestCase):
    def python(self, *arguments: str, **environment: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [sys.executable, "-S", *arguments],
            cwd=Path(membench.__file__).parents[1],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            check=False,
        )

    def test_without_a_gpu_it_imports_and_each_call_says_why(self) -> None:
        script = (
            "from membench import NoGpuError, compare, measure\n"
            "for call in measure, measure, lambda f: compare({'f': f}):\n"
            "    try: call(print)\n"
            "    except NoGpuError as error: print(error)"
        )
        result = self.python("-c", script, FAKE_GPUS="0")
        self.assertEqual(result.stdout.count("there is no NVIDIA driver"), 3, result.stderr)

    def test_it_times_with_no_framework(self) -> None:
        script = (
            "import ctypes, membench\n"
            "core, us = ctypes.CDLL('membench/_core.so'), ctypes.c_double(25)\n"
            "print(membench.measure(lambda: core.fake_launch(us, us, us)).us)"
        )
        result = self.python("-c", script)
        self.assertEqual(result.stdout, "25.0\n", result.stderr)

    def test_the_command_is_bench_with_its_exit_status(self) -> None:
        self.assertIn("report", self.python("-m", "membench", "--help").stdout)
        result = self.python("-m", "membench", "report", "--text", "no such.csv")
        self.assertIn("no such.csv", result.stderr)
        self.assertEqual(result.returncode, 2)


if __name__ == "__main__":
    main()
