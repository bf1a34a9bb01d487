// Experiments as a user might write them, for the parts of the interface that no built-in one
// needs. FAKE_OFFSET is added to the second variant's output, FAKE_IDLE launches write none, and
// FAKE_MISTAKE names a mistake for a hook to make. Of FAKE_PLACEMENTS, the third is slow.
// Each launch takes FAKE_DELAY_US more.
#include "harness/support/text.h"
#include "tests/measure/fake.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool makes_mistake(const char *mistake) {
    return same_text(text_or(getenv("FAKE_MISTAKE"), ""), mistake);
}

// Its text is gone before the row is written.
static void set_up_pair(MbCase *c) {
    char level[16] = "my cache";
    mb_set_work(c, makes_mistake("no work") ? 0 : 1e6);
    mb_set_level(c, level);
    memset(level, 'x', sizeof level - 1);
    mb_allocate_output(c, 2 * sizeof(float));
    mb_set_figure(c, "table_bytes", 1);
    mb_set_figure(c, makes_mistake("figure") ? "tabel_bytes" : "table_bytes", 4096);
    mb_set_placements(c, (unsigned)fake_number("FAKE_PLACEMENTS", 0));
    size_t count;
    if (mb_input(c, "weights", &count)) {
        mb_set_figure(c, "weight", mb_input(c, "weights", NULL)[count - 1]);
    }
    if (makes_mistake("text")) {
        mb_skip(c, "two\nlines and \xff");
    }
}

// Both 512 and 1024 threads are nearly best, and 1024 by a hair.
static MbKernel launch_pair(MbCase *c, MbStream stream) {
    (void)stream;
    unsigned threads =
        mb_variant(c) ? mb_shape(c, makes_mistake("shape") ? "treads" : "threads") : 0;
    fake_event("%s %d %u", fake.is_timing ? "timed" : "launch", mb_variant(c), threads);
    fake.elapsed_us += !threads ? 1000 : threads == 512 ? 500 : threads == 1024 ? 499.5 : 800;
    fake.elapsed_us += fake_number("FAKE_DELAY_US", 0);
    fake.elapsed_us += mb_placement(c) == 2 ? 1000 : 0;
    fake.l2_sectors = (mb_placement(c) == 2 ? 2e6 : 1e6) / MB_SECTOR_BYTES;
    fake.dram_bytes = 1e6;
    float *out = mb_output(c);
    if (!fake_strikes("FAKE_IDLE")) {
        out[0] = 1;
        out[1] = 100 + (float)(mb_variant(c) ? fake_number("FAKE_OFFSET", 0) : 0) +
                 (float)fake_strikes("FAKE_WRONG");
    }
    static int registers[1024 / 128 + 1]; // as if each shape had a kernel of its own
    registers[threads / 128] = (int)threads / 16;
    return &registers[threads / 128];
}

static void expect_pair(MbCase *c) {
    if (makes_mistake("counter")) {
        mb_expect_at_least(c, "stores", mb_counter(c, "store_sectors"), 1);
    }
}

static const MbAxis pair_axes[] = {
    {"layout", .label = "layout of the array", .categories = "1d,2d"}};
static const MbVariant pair_variants[] = {{"plain"}, {"tuned", .shapes = "threads=128,512,1Ki"}};
static const MbInput pair_inputs[] = {{"weights", "your own weights", 10}};
static const MbExperiment pair = {
    .version = MB_INTERFACE_VERSION,
    .name = "own/pair",
    .question = "Is mine faster?",
    .axes = MB_LIST(pair_axes),
    .inputs = MB_LIST(pair_inputs),
    .variants = MB_LIST(pair_variants),
    .analysis = "duel tuned plain\ndetail values\nmeasured: It moved {a:fake__sectors.sum} sectors "
                "of {a:table_bytes}.",
    .figures = "table_bytes,weight",
    .counters = "fake__sectors.sum",
    .match_baseline = {MB_FLOAT, 1e-4},
    .set_up_point = set_up_pair,
    .launch = launch_pair,
    .expect = expect_pair,
};
MB_REGISTER(pair)

static void verify_pair(MbCase *c) {
    mb_require_error_within(c, ((const float *)mb_output(c))[1] - 100, 0);
}

static const MbExperiment hooked = {
    .version = MB_INTERFACE_VERSION,
    .name = "hooked/pair",
    .question = "Is mine faster?",
    .axes = MB_LIST(pair_axes),
    .variants = MB_LIST(pair_variants),
    .figures = "table_bytes",
    .set_up_point = set_up_pair,
    .launch = launch_pair,
    .verify = verify_pair,
    .runs_on_request = true,
};
MB_REGISTER(hooked)

static void set_up_hits(MbCase *c) {
    mb_set_work(c, 1);
}

static MbKernel launch_hits(MbCase *c, MbStream stream) {
    (void)stream;
    *(double *)mb_case_state(c) =
        mb_variant(c) ? fake_number("FAKE_HITS", 95) - 10 * (mb_variant(c) - 1) : 0;
    return NULL;
}

static void verify_hits(MbCase *c) {
    mb_require_error_within(c, *(double *)mb_case_state(c) > 100, 0);
}

static double read_hits(MbCase *c) {
    return *(double *)mb_case_state(c);
}

static const MbAxis hits_axes[] = {{"a", "1"}, {"b", "2"}, {"c", "3"},  {"d", "4"},
                                   {"e", "5"}, {"f", "6"}, {"g", "7,8"}};
static const MbVariant hits_variants[] = {{"v0"}, {"v1"}, {"v2"}, {"v3"}, {"v4"},
                                          {"v5"}, {"v6"}, {"v7"}, {"v8"}, {"v9"}};
static const MbExperiment hits = {
    .version = MB_INTERFACE_VERSION,
    .name = "own/hits",
    .question = "Which hits most?",
    .quantity = MB_SCORE,
    .value_label = "hit rate",
    .unit = "%",
    .better = MB_HIGHER,
    .axes = MB_LIST(hits_axes),
    .variants = MB_LIST(hits_variants),
    .case_state_bytes = sizeof(double),
    .set_up_case = set_up_hits,
    .launch = launch_hits,
    .verify = verify_hits,
    .read_value = read_hits,
};
MB_REGISTER(hits)
