// The counter checks of built-in experiments, on what other chips count for a sound kernel.
#include "harness/suite/case.h"
#include "harness/suite/descriptor.h"
#include "harness/support/memory.h"
#include "kernels/local/math_case.h"
#include "tests/unit.h"

#include <stdlib.h>

typedef struct {
    const char *experiment, *variant;
    size_t axis[3];
    void *state; // all zeros by default
    double work;
} Case;

// `counted` is as "l2_sectors=5 instructions=7".
static const char *verdict(Case given, const char *counted) {
    static const MbDevice device = {.sm_count = 1};
    static Measurement measurement;
    const MbExperiment *const *experiment = registered_experiments();
    while (!same_text((*experiment)->name, given.experiment)) {
        experiment++;
    }
    void *zeros = allocate_zeroed(1, (*experiment)->state_bytes + 1);
    PointData point = {*experiment, &device, .axis = given.axis,
                       .state = given.state ? given.state : zeros};
    MbCase c = {&point, &measurement, .work = given.work};
    while (!same_text(case_variant(&c)->name, given.variant)) {
        c.variant++;
    }
    measurement_reset(&measurement);
    List counts = list_split(counted, " =");
    for (size_t i = 0; i < counts.count; i += 2) {
        measurement_set_figure(&measurement, counts.items[i],
                               find_named_number(counted, counts.items[i]));
    }
    list_free(&counts);
    (*experiment)->expect(&c);
    free(zeros);
    return measurement.row.evidence;
}

UNIT_TEST(turing_leaves_ldmatrix_out_of_its_load_wavefronts) {
    Case padded = {"shared/ldmatrix", "padded", {128, 0, 32 << 10}, .work = 512e6};
#define LOADS "smsp__inst_executed_op_ldsm.sum=1e6 shared_wavefronts=0 "
#define ALL "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum="
    assert_string_equal(verdict(padded, LOADS ALL "4.001e6"), "confirmed");
    assert_string_equal(verdict(padded, LOADS ALL "4.2e6"), "refuted");
    assert_string_equal(verdict(padded, LOADS ALL "3e6"), "refuted");
}

UNIT_TEST(blackwell_keeps_a_kernels_host_traffic_out_of_l2_proper) {
    Case mapped = {"transfer/overlap", "mapped", {1 << 20, 32000000, 1024}, .work = 32e6};
#define L2(reads, writes)                                                                          \
    "lts__t_sectors_op_read.sum=" #reads " lts__t_sectors_op_write.sum=" #writes
    assert_string_equal(verdict(mapped, L2(900, 900) " load_sectors=1e6 l2_sectors=2e6"),
                        "confirmed");
    assert_string_equal(verdict(mapped, L2(1.5e6, 1.5e6) " load_sectors=1e6 l2_sectors=2e6"),
                        "confirmed");
    assert_string_equal(verdict(mapped, L2(900, 900) " load_sectors=1e6 l2_sectors=1e6"),
                        "refuted");
    assert_string_equal(verdict(mapped, L2(2.5e6, 2.5e6) " load_sectors=1e6 l2_sectors=2e6"),
                        "refuted");
}

// 256 copies of 4 KiB are 32768 sectors. An H200 counted 63,528 to 131,376 writes in L2 for them.
UNIT_TEST(other_writes_to_l2_do_not_refute_small_copies) {
    Case on_device = {"transfer/small", "batch", {4096, 2, 256}, .work = 256};
    assert_string_equal(verdict(on_device, L2(0, 63528) " store_sectors=32768"), "confirmed");
    assert_string_equal(verdict(on_device, L2(0, 131376) " store_sectors=32768"), "confirmed");
    assert_string_equal(verdict(on_device, L2(0, 112680) " store_sectors=65536"), "refuted");
    assert_string_equal(verdict(on_device, L2(0, 38952) " store_sectors=16384"), "refuted");

    Case by_copy_engine = {"transfer/small", "batch", {4096, 0, 256}, .work = 256};
    assert_string_equal(verdict(by_copy_engine, L2(0, 102697) " store_sectors=0"), "confirmed");
    assert_string_equal(verdict(by_copy_engine, L2(0, 18465) " store_sectors=0"), "refuted");

    Case kernel = {"transfer/small", "kernel", {4096, 0, 256}, .work = 256};
    assert_string_equal(verdict(kernel, L2(0, 49435) " store_sectors=32768"), "confirmed");
    assert_string_equal(verdict(kernel, L2(0, 49435) " store_sectors=0"), "refuted");
}

// At 32 evaluations, a sector is one byte per evaluation.
static const char *sine_verdict(size_t array_bytes, unsigned live, double magnitude,
                                const char *counted) {
    static const MathMethod accurate = {MATH_SINE};
    MathState state = {{.live = live}, &accurate, magnitude, .array_bytes = array_bytes};
    return verdict((Case){"local/spill", "sinf", .state = &state, .work = 32}, counted);
}

// The frames and the traffic are those of the machine code for sm_100.
UNIT_TEST(on_blackwell_each_kernel_may_reduce_in_registers_or_in_local_memory) {
    assert_string_equal(sine_verdict(0, 8, 1e6, "local_bytes=0 local_sectors=0"), "confirmed");
    assert_string_equal(sine_verdict(0, 28, 1e6, "local_bytes=48 local_sectors=3.4"), "confirmed");
    assert_string_equal(sine_verdict(0, 32, 1e6, "local_bytes=72 local_sectors=42.4"), "confirmed");
    assert_string_equal(sine_verdict(0, 32, 3, "local_bytes=72 local_sectors=2.4"), "confirmed");
    assert_string_equal(sine_verdict(0, 32, 3, "local_bytes=72 local_sectors=42.4"), "refuted");
    assert_string_equal(sine_verdict(0, 20, 1e6, "local_bytes=16 local_sectors=41"), "refuted");
}

UNIT_TEST(an_array_in_local_memory_is_touched_by_large_arguments_only) {
    assert_string_equal(sine_verdict(32, 8, 1e6, "local_bytes=32 local_sectors=40"), "confirmed");
    assert_string_equal(sine_verdict(32, 8, 1e6, "local_bytes=32 local_sectors=0"), "refuted");
    assert_string_equal(sine_verdict(32, 8, 3, "local_bytes=32 local_sectors=40"), "refuted");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(turing_leaves_ldmatrix_out_of_its_load_wavefronts),
        cmocka_unit_test(blackwell_keeps_a_kernels_host_traffic_out_of_l2_proper),
        cmocka_unit_test(other_writes_to_l2_do_not_refute_small_copies),
        cmocka_unit_test(on_blackwell_each_kernel_may_reduce_in_registers_or_in_local_memory),
        cmocka_unit_test(an_array_in_local_memory_is_touched_by_large_arguments_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
