"""The folders of the harness include each other in one direction only."""

import re
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# What each folder may include, beside itself, support/ and the public headers.
MAY_USE = {
    "support": (),
    "core": (),
    "table": (),
    "pattern": ("table/",),
    "results": (),
    "suite": ("core/", "results/", "table/", "answers/script.h"),
    "answers": ("results/",),
    "map": ("results/", "answers/"),
    "verdict": ("results/", "answers/"),
    "render": ("results/", "answers/", "map/", "verdict/", "pattern/"),
}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
TOOLKIT = re.compile(r"(cuda|cupti|nvml|nvrtc|nvperf|cub/|thrust/|cooperative_groups)")


def find_header(root: Path, source: Path, name: str) -> Path | None:
    places = (source.parent / name, root / name, root / "include" / name)
    return next((place.resolve() for place in places if place.is_file()), None)


def needs_toolkit(root: Path, source: Path, name: str, seen: frozenset[Path] = frozenset()) -> bool:
    """Also by way of other headers."""
    header = find_header(root, source, name)
    if not header:
        return bool(TOOLKIT.match(name))
    return header not in seen and any(
        needs_toolkit(root, header, inner, seen | {header})
        for inner in INCLUDE.findall(header.read_text())
    )


def find_faults(root: Path) -> Iterator[str]:
    for source in sorted((root / "harness").rglob("*")):
        if source.suffix not in {".c", ".h", ".cu", ".cuh"}:
            continue
        place = source.relative_to(root / "harness")
        folder = place.parts[0]
        if folder not in MAY_USE:
            yield f"{place} is in no folder of MAY_USE"
            continue
        allowed = [f"harness/{other}" for other in (f"{folder}/", "support/", *MAY_USE[folder])]
        for name in INCLUDE.findall(source.read_text()):
            header = find_header(root, source, name)
            if header and not str(header.relative_to(root)).startswith((*allowed, "include/")):
                yield f"{place} must not include {name}"
            elif not place.is_relative_to("core/cuda") and needs_toolkit(root, source, name):
                yield f"{place} needs CUDA for {name}"


class Includes(unittest.TestCase):
    def faults_of(self, source: str, include: str) -> list[str]:
        files = {
            "bench/options.h": "",
            "include/membench/device.cuh": "#include <cuda_runtime.h>",
            "harness/answers/answer.h": "",
            "harness/answers/script.h": "",
            "harness/core/cuda/driver.h": "#include <cuda.h>",
            "harness/render/output.h": "",
            "harness/results/rows.h": "",
            f"harness/{source}": f"#include {include}",
        }
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder).resolve()
            for name, text in files.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_text(text)
            return list(find_faults(root))

    def test_the_harness_keeps_the_direction(self) -> None:
        self.assertLessEqual(set(MAY_USE), {path.name for path in (ROOT / "harness").iterdir()})
        self.assertEqual(list(find_faults(ROOT)), [])

    def test_a_wrong_include_is_found(self) -> None:
        for source, include, saying in [
            ("core/a.c", '"harness/results/rows.h"', "must not include"),
            ("core/cuda/a.cu", '"../../results/rows.h"', "must not include"),
            ("support/a.h", "<harness/results/rows.h>", "must not include"),
            ("suite/a.c", '"harness/render/output.h"', "must not include"),
            ("suite/a.c", '"harness/answers/answer.h"', "must not include"),
            ("results/a.c", '"harness/answers/script.h"', "must not include"),
            ("render/a.c", '"bench/options.h"', "must not include"),
            ("core/a.c", "<cupti_target.h>", "needs CUDA"),
            ("suite/a.c", "<membench/device.cuh>", "needs CUDA"),
            ("suite/a.c", '"harness/core/cuda/driver.h"', "needs CUDA"),
            ("new/a.c", "<stdio.h>", "is in no folder"),
        ]:
            with self.subTest(source=source, include=include):
                (fault,) = self.faults_of(source, include)
                self.assertIn(f"{source} {saying}", fault)


if __name__ == "__main__":
    unittest.main()
