#include "bench/common/stream_shape.h"
#include "harness/measure/holdings.h"
#include "tests/measure/fake.h"
#include "tests/unit.h"

static const Device device = {.l2_bytes = 1000};
static const StreamShape fastest = {.threads = 256, .vectors = 2, .blocks_per_sm = 6};

static StreamShape shape;
static int launches, launches_on_unwritten_output;

static bool is_fastest(StreamShape tried) {
    return tried.threads == fastest.threads && tried.vectors == fastest.vectors &&
           tried.blocks_per_sm == fastest.blocks_per_sm;
}

static Kernel launch(Case *trial) {
    launches++;
    launches_on_unwritten_output += *(const uint32_t *)trial->output == 0;
    fake.elapsed_us += is_fastest(shape) ? 99 : 100;
    return NULL;
}

static void choose(size_t footprint_bytes, bool is_profiled, bool is_short_of_memory) {
    uint32_t output = 0;
    Holdings holdings = {.is_short = is_short_of_memory};
    Point point = {.device = &device, .holdings = &holdings, .is_profiled = is_profiled};
    Case trial = {.point = &point,
                  .footprint_bytes = footprint_bytes,
                  .output = &output,
                  .output_bytes = sizeof output};
    shape = (StreamShape){0};
    launches = launches_on_unwritten_output = 0;
    choose_stream_shape(&trial, &shape, launch);
}

UNIT_TEST(the_fastest_shape_is_kept) {
    choose(4000, false, false);
    assert_true(is_fastest(shape));
}

// The read kernel adds to its checksum.
UNIT_TEST(no_launch_meets_uninitialised_output) {
    choose(4000, false, false);
    assert_true(launches > 0);
    assert_int_equal(launches_on_unwritten_output, 0);
}

UNIT_TEST(small_profiled_and_unallocated_cases_launch_nothing) {
    choose(3999, false, false);
    assert_int_equal(launches, 0);
    choose(4000, true, false);
    assert_int_equal(launches, 0);
    choose(4000, false, true);
    assert_int_equal(launches, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fastest_shape_is_kept),
        cmocka_unit_test(no_launch_meets_uninitialised_output),
        cmocka_unit_test(small_profiled_and_unallocated_cases_launch_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
