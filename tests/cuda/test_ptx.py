"""Each variant holds the instruction that it is about, and not the one that it is compared with."""

import re
import sys
import unittest
from itertools import pairwise
from pathlib import Path

from compiled import Kernel, named, read_ptx

KERNELS = read_ptx(Path(sys.argv[1]))
ARCH = KERNELS[0].arch

# The ways to read memory.
PLAIN = r"ld\.global\.(v\d\.)?[bfsu]\d"
READ_ONLY = r"ld\.global\.nc"
PAST_L1 = r"ld\.global\.cg"
TEXTURE_1D = r"tex\.1d"
TEXTURE_2D = r"tex\.2d"
SURFACE = r"suld\."
CONSTANT = r"ld\.const"
LOCAL = r"ld\.local"
SHARED = r"ld(\.volatile)?\.shared"
ASYNC_COPY = r"cp\.async\.c[ag]"
BULK_COPY = r"cp\.async\.bulk"
GLOBAL_READS = [PLAIN, READ_ONLY, PAST_L1, TEXTURE_1D, TEXTURE_2D, SURFACE, ASYNC_COPY, BULK_COPY]
READS = [*GLOBAL_READS, CONSTANT, LOCAL, SHARED]

GRID_BARRIER = r"atom\."  # blocks count themselves in


def loads_of(width_bytes: int, kernel: Kernel, space: str) -> list[str]:
    def width_of(load: str) -> int:
        lanes, bits = re.search(r"(?:\.v(\d))?\.[bfsu](\d+)\s", load).groups("1")
        return int(lanes) * int(bits) // 8

    return [load for load in kernel.having(space) if width_of(load) == width_bytes]


class Ptx(unittest.TestCase):
    def assert_has(self, glob: str, *patterns: str) -> None:
        for kernel in named(KERNELS, glob):
            for pattern in patterns:
                self.assertTrue(kernel.having(pattern), f"{kernel.name} has no {pattern}")

    def assert_lacks(self, glob: str, *patterns: str) -> None:
        for kernel in named(KERNELS, glob):
            for pattern in patterns:
                self.assertEqual(kernel.having(pattern), [], kernel.name)

    def assert_reads_only(self, glob: str, *ways: str) -> None:
        self.assert_has(glob, *ways)
        self.assert_lacks(glob, *(way for way in READS if way not in ways))

    def assert_width(self, glob: str, space: str, width_bytes: int) -> None:
        self.assert_has(glob, space)
        for kernel in named(KERNELS, glob):
            self.assertEqual(loads_of(width_bytes, kernel, space), kernel.having(space))

    def test_bisections_differ_in_their_load(self) -> None:
        self.assert_reads_only("look_up<*PlainLoad*", PLAIN)
        self.assert_reads_only("look_up<*ReadOnlyLoad*", READ_ONLY)
        self.assert_reads_only("look_up<*TextureLoad*", TEXTURE_1D)
        self.assert_reads_only("look_up<*ConstantLoad*", CONSTANT)

    def test_searches_stream_their_queries_and_answers(self) -> None:
        self.assert_has("look_up*", r"ld\.global\.cs", r"st\.global\.cs")
        self.assert_has("interpolate_in_*", r"ld\.global\.cs", r"st\.global\.cs")

    def test_interpolations_read_a_key_and_its_value_at_once(self) -> None:
        for kernel in named(KERNELS, "interpolate_in_*Pairs*") + named(KERNELS, "*ingGridSearch*"):
            self.assertGreaterEqual(len(kernel.having(r"ld\.global\.nc\S*\.v2\.f64")), 2)

    def test_indexes_read_whole_vectors(self) -> None:
        for kernel in named(KERNELS, "look_up<*BTree*") + named(KERNELS, "look_up_staged<*"):
            self.assertTrue(loads_of(16, kernel, READ_ONLY), kernel.name)
        self.assert_has("look_up_staged<*", SHARED)

    def test_each_test_of_an_sm_takes_its_own_path(self) -> None:
        self.assert_has("test_shared", SHARED, r"st\.shared")
        self.assert_has("test_loads<(SmPath)1>", r"ld\.global\.ca")
        self.assert_has("test_loads<(SmPath)2>", PAST_L1)

    def test_gather_reads_the_table_once(self) -> None:
        for kernel in named(KERNELS, "look_up<*Gather*"):
            self.assertEqual(len(kernel.having(READ_ONLY)), 1)

    def test_only_sine_and_cosine_intrinsics_approximate(self) -> None:
        for function, approximation in enumerate([r"sin\.approx", r"cos\.approx"]):
            intrinsic = f"sum_function<(MathFunction){function}, true, *"
            accurate = f"sum_function<(MathFunction){function}, false, *"
            self.assert_has(intrinsic, approximation)
            self.assert_lacks(intrinsic, LOCAL)
            self.assert_has(accurate, LOCAL)
            self.assert_lacks(accurate, r"(sin|cos)\.approx")

    def test_only_expf_reduces_its_argument(self) -> None:
        self.assert_has("sum_function<(MathFunction)2, *", r"ex2\.approx")
        self.assert_has("sum_function<(MathFunction)2, false, *", r"fma\.")
        self.assert_lacks("sum_function<(MathFunction)2, true, *", r"fma\.")

    def test_thread_arrays_live_where_they_say(self) -> None:
        self.assert_reads_only("use_registers<*")
        self.assert_reads_only("use_array<(ArrayKind)[12], *", LOCAL)
        self.assert_reads_only("use_array<(ArrayKind)3, *", SHARED)
        self.assert_reads_only("use_array<(ArrayKind)4, *", PLAIN)

    def test_sweeps_differ_in_their_load(self) -> None:
        self.assert_reads_only("sweep_tiles<PlainLoad*", PLAIN)
        self.assert_reads_only("sweep_tiles<ReadOnlyLoad*", READ_ONLY)
        self.assert_reads_only("sweep_tiles<LoadPastL1*", PAST_L1)
        self.assert_reads_only("sweep_tiles<TextureFetch*", TEXTURE_1D)
        self.assert_width("sweep_tiles<PlainLoad<uint4>*", PLAIN, 16)
        self.assert_width("sweep_tiles<PlainLoad<unsigned int>*", PLAIN, 4)

    def test_streams_move_16_bytes_at_a_time(self) -> None:
        for name in ["read", "copy", "triad"]:
            self.assert_width(f"stream_{name}*", r"ld\.global", 16)
        for name in ["write", "copy", "triad"]:
            self.assert_width(f"stream_{name}*", r"st\.global", 16)

    def test_strides_and_pitches_read_single_words(self) -> None:
        for name in ["strided_read", "copy_rows", "walk_columns", "apply_stencil"]:
            self.assert_width(f"{name}<*", r"ld\.global", 4)

    def test_nothing_is_computed_between_the_loads_of_a_chase(self) -> None:
        # The constant chase adds its table's address, which the SASS test shows to cost nothing.
        for space, load, between in [
            ("global", PLAIN, "mov"),
            ("texture", TEXTURE_1D, "mov"),
            ("local", LOCAL, "mov"),
            ("shared", SHARED, "mov"),
            ("constant", CONSTANT, "mov|cvt|add"),
        ]:
            self.assert_reads_only(f"chase_{space}", load)
            code = named(KERNELS, f"chase_{space}")[0].instructions
            start, end = (i for i, text in enumerate(code) if "%clock" in text)
            loads = [i for i in range(start, end) if re.match(load, code[i])]
            self.assertGreaterEqual(len(loads), 32, space)
            for first, second in pairwise(loads):
                for text in code[first + 1 : second]:
                    self.assertRegex(text, rf"^({between})\.", space)

    def test_bank_reads_have_their_width(self) -> None:
        for width_bytes in [4, 8, 16]:
            self.assert_width(f"read_banks<{width_bytes}u>", SHARED, width_bytes)

    def test_only_tiled_transposes_use_shared_memory(self) -> None:
        self.assert_lacks("transpose_[ngi]*", SHARED)
        self.assert_has("transpose_[ts]*", SHARED, r"st\.shared", "bar")

    def test_staging_through_registers(self) -> None:
        self.assert_reads_only("stage_by_registers<*", PAST_L1, SHARED)

    @unittest.skipIf(ARCH < 80, "built for older GPUs only")
    def test_asynchronous_staging(self) -> None:
        self.assert_reads_only("stage_by_async_copy<*", ASYNC_COPY, SHARED)
        self.assert_lacks("stage_by_async_copy<*", r"st\.shared")

    @unittest.skipIf(ARCH < 90, "built for older GPUs only")
    def test_bulk_staging(self) -> None:
        self.assert_reads_only("stage_by_*bulk_copy<*", BULK_COPY, SHARED)
        self.assert_has("stage_by_*bulk_copy<*", r"mbarrier\.try_wait", r"fence\.proxy\.async")
        for kernel in named(KERNELS, "stage_by_bulk_copy<*"):  # only once the barriers are ready
            self.assertEqual(len(kernel.having(r"bar\.sync")), 1, kernel.name)
        for kernel in named(KERNELS, "stage_by_synced_bulk_copy<*"):
            self.assertGreater(len(kernel.having(r"bar\.sync")), 1, kernel.name)

    @unittest.skipIf(ARCH < 90, "built for older GPUs only")
    def test_only_reads_of_another_block_map_its_memory(self) -> None:
        self.assert_has("read_cluster<*", r"barrier\.cluster")
        self.assert_has("read_cluster<true, *", r"mapa\.")
        self.assert_lacks("read_cluster<false, *", r"mapa\.")
        self.assert_reads_only("read_cluster<false, *", SHARED)

    def test_constant_and_global_tables(self) -> None:
        self.assert_reads_only("read_table<true, *", CONSTANT)
        self.assert_reads_only("read_table<false, *", PLAIN)
        self.assert_reads_only("read_uniformly<*", CONSTANT)
        self.assert_reads_only("read_fixed<*", CONSTANT)
        self.assert_width("read_table<true, *", CONSTANT, 4)
        self.assert_width("read_vectors<uint2, *", CONSTANT, 8)
        self.assert_width("read_vectors<uint4, *", CONSTANT, 16)
        for kernel in ("read_uniformly<{}>", "read_table<true, 1u, {}>", "read_vectors<uint2, {}>"):
            self.assert_has(kernel.format("true"), r"bar\.sync")
            self.assert_lacks(kernel.format("false"), r"bar\.sync")

    def test_bloom_filter_paths(self) -> None:
        self.assert_has("insert", r"(atom|red)\.global\.or")
        self.assert_reads_only("query<(BloomPath)0, *", READ_ONLY)
        self.assert_reads_only("query<(BloomPath)1, *", TEXTURE_1D)
        self.assert_reads_only("query<(BloomPath)2, *", READ_ONLY, SHARED)

    def test_image_walk_paths(self) -> None:
        self.assert_reads_only("walk_image<(ImagePath)0, *", READ_ONLY)
        self.assert_reads_only("walk_image<(ImagePath)[12], *", TEXTURE_2D)
        self.assert_reads_only("walk_image<(ImagePath)3, *", SURFACE)

    def test_one_fetch_replaces_four_loads_of_a_filter(self) -> None:
        self.assert_reads_only("resample<(Sampling)0>", READ_ONLY)
        self.assert_reads_only("resample<(Sampling)1>", TEXTURE_2D)
        loads = named(KERNELS, "resample<(Sampling)0>")[0].having(READ_ONLY)
        fetches = named(KERNELS, "resample<(Sampling)1>")[0].having(TEXTURE_2D)
        self.assertEqual(len(loads), 4 * len(fetches))

    def test_handoff_paths(self) -> None:
        self.assert_has("write_field<true>", r"sust\.")
        self.assert_lacks("write_field<false>", r"sust\.")
        self.assert_reads_only("read_field*<(FieldRead)0, *", READ_ONLY)
        self.assert_reads_only("read_field*<(FieldRead)1, *", TEXTURE_1D)
        self.assert_reads_only("read_field*<(FieldRead)2, *", TEXTURE_2D)

    @unittest.skipIf(ARCH < 90, "built for older GPUs only")
    def test_only_dependent_steps_control_the_next_launch(self) -> None:
        self.assert_has("one_step<true, *", r"griddepcontrol\.wait", r"griddepcontrol\.launch")
        self.assert_lacks("one_step<false, *", "griddepcontrol")

    def test_only_the_race_lacks_a_grid_barrier(self) -> None:
        self.assert_has("all_steps<true, *", GRID_BARRIER)
        self.assert_has("resident_steps", GRID_BARRIER, r"shfl\.")
        self.assert_lacks("all_steps<false, *", GRID_BARRIER)

    def test_steps_do_not_take_each_others_writes_for_read_only(self) -> None:
        for glob in ["one_step<true, *", "all_steps<*", "resident_steps"]:
            self.assert_lacks(glob, READ_ONLY)

    def test_texture_hazard_fetches_again_after_its_store(self) -> None:
        kernel = named(KERNELS, "write_then_fetch<true, true>")[0]
        order = [text.split(".")[0] for text in kernel.having(r"(tex|st)\.")]
        self.assertEqual(order, ["tex", "st", "tex", "st"])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
