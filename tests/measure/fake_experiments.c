// One experiment for each way of measuring. Variant n does n + 1 million units of work in a
// microsecond, or in FAKE_SLOWDOWN of them. The launches that these globs match go astray:
// FAKE_WRONG writes a wrong answer, FAKE_IDLE writes none, FAKE_NOISY takes a random time, and
// FAKE_CACHED does not reach DRAM.
#include "bench/experiments.h"
#include "bench/user_table.h"
#include "harness/measure/evidence.h"
#include "harness/measure/holdings.h"
#include "harness/support/text.h"
#include "tests/measure/fake.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    ANSWER = 42,
    CHASE_STEPS = 1000,
    CHASE_CYCLES = 500,
    INDEX_BYTES = 64 << 20,
    MOST_SHOWN = 50
};

typedef struct {
    const Experiment *experiment;
    double work;
    uint64_t *output;
    uint64_t host_output;
} State;

static const Experiment copy, latency, iterate, search;

static void begin(Point *point, const Experiment *experiment, double work, size_t bytes) {
    fake_event("set_up %s %zu seed=%" PRIu32, experiment->name, point->axis[0], point->seed);
    *(State *)point->state = (State){experiment, work, point_allocate(point, bytes), 0};
}

static void set_up_copy(Point *point) {
    begin(point, &copy, (double)point->axis[0], point->axis[0]);
}

static void set_up_latency(Point *point) {
    begin(point, &latency, CHASE_STEPS, point->axis[0]);
}

static void set_up_iterate(Point *point) {
    begin(point, &iterate, 2e6, point->axis[0]);
}

static void show_numbers(const char *name, const double *numbers, size_t count) {
    char text[2048] = "";
    for (size_t i = 0; i < count && i < MOST_SHOWN; i++) {
        append_text(text, sizeof text, " %.15g", numbers[i]);
    }
    fake_event("%s%s", name, text);
}

static void set_up_search(Point *point) {
    begin(point, &search, (double)point->axis[SEARCH_QUERIES], point->axis[SEARCH_KEYS] * 4);
    if (user_table.keys) {
        show_numbers("keys", user_table.keys, point->axis[SEARCH_KEYS]);
        show_numbers("queries", user_table.queries, user_table.query_count);
    }
}

static const Variant *variant_of(const Case *trial) {
    return &((const State *)trial->state)->experiment->variants[trial->variant];
}

static void note(const char *what, const Case *trial) {
    const State *state = trial->state;
    fake_event("%s %s %s %zu", what, state->experiment->name, variant_of(trial)->name,
               trial->point->axis[0]);
}

static void describe(Case *trial) {
    State *state = trial->state;
    note("describe", trial);
    trial->row->work = state->work;
    trial->output_on_host = variant_of(trial)->host_bound;
    trial->output = trial->output_on_host ? &state->host_output : state->output;
    trial->output_bytes = sizeof *state->output;
    trial->footprint_bytes = state->experiment == &copy ? trial->point->axis[0] : 0;
    if (state->experiment == &search && trial->variant == 1) {
        point_allocate(trial->point, INDEX_BYTES);
        trial->row->index_bytes = INDEX_BYTES;
        trial->row->build_us = 100;
    }
}

static void prepare(Case *trial) {
    note("prepare", trial);
}

static Kernel launch(Case *trial) {
    static const int registers = 32;
    static unsigned noise_seed = 1;
    double work = trial->row->work;
    note(fake.is_timing ? "timed" : fake.is_counting ? "counted" : "launch", trial);
    double slowdown = fake_strikes("FAKE_NOISY") ? 1 + rand_r(&noise_seed) % 100 / 10.0 : 1;
    fake.elapsed_us +=
        slowdown * fake_number("FAKE_SLOWDOWN", 1) * work / 1e6 / (trial->variant + 1);
    fake.counts.l2_sectors = work / SECTOR_BYTES;
    fake.counts.dram_read_bytes = fake_strikes("FAKE_CACHED") ? 0 : work;
    if (!fake_strikes("FAKE_IDLE")) {
        *(uint64_t *)trial->output = ANSWER + fake_strikes("FAKE_WRONG");
    }
    return &registers;
}

// Like a real check, it sees a wrong answer when its own kernel faults.
static void verify(Case *trial) {
    note("verify", trial);
    uint64_t answer = fake.status == GPU_LOST ? 0 : *(const uint64_t *)trial->output;
    if (answer != ANSWER) {
        case_fail(trial, "the answer is %" PRIx64, answer);
    }
}

static double figure(Case *trial) {
    note("figure", trial);
    return CHASE_CYCLES;
}

static void expect(Case *trial, const Row *counted) {
    expect_near(trial, "DRAM bytes a unit of work", counted->dram_read_bytes / counted->work, 1,
                0.1);
}

#define SHARED_FIELDS                                                                              \
    .revision = 1, .state_bytes = sizeof(State), .describe = describe, .prepare = prepare,         \
    .launch = launch, .verify = verify, .expect = expect

static const Experiment copy = {
    .name = "global/copy",
    .question = "Do wide loads copy faster?",
    .unit = UNIT_GB_PER_S,
    .work_name = "bytes",
    .axes = {{"bytes", "200M,400M,800M", .min = 8, .max = (size_t)1 << 40, .multiple_of = 8}},
    .awkward_points = "bytes=8008",
    .variants = {{"plain", "plain loads", .space = "global"},
                 {"wide", "wide loads"},
                 {"bulk", "a bulk copy", .min_sm_version = 90}},
    .set_up = set_up_copy,
    SHARED_FIELDS,
};

static const Experiment latency = {
    .name = "global/latency",
    .question = "How long does a load take?",
    .unit = UNIT_CYCLES,
    .work_name = "loads",
    .caches = CACHES_COLD,
    .axes = {{"bytes", "16Ki,1Mi", .min = 8, .max = 1 << 30}},
    .variants = {{"chase", "a pointer chase"}},
    .set_up = set_up_latency,
    .figure = figure,
    SHARED_FIELDS,
};

static const Experiment iterate = {
    .name = "sync/iterate",
    .question = "What does a step cost?",
    .unit = UNIT_MICROSECONDS,
    .work_name = "steps",
    .caches = CACHES_PREPARED,
    .axes = {{"elements", "4Ki", .min = 8, .max = 1 << 30}},
    .variants = {{"queued", "queued launches"},
                 {"host-sync", "a wait a step", .host_bound = true},
                 {"host-copy", "a copy a step", .host_bound = true}},
    .set_up = set_up_iterate,
    SHARED_FIELDS,
};

static const Experiment search = {
    .name = SEARCH_EXPERIMENT,
    .question = "Does an index pay?",
    .unit = UNIT_G_PER_S,
    .work_name = "lookups",
    .is_timed_as_graph = true,
    .counters = "texture_sectors",
    .axes =
        {
            [SEARCH_KEYS] = {"keys", "1K,1M", .min = 1, .max = INT32_MAX},
            [SEARCH_DIST] = {"dist", "log", .choices = "log,uniform,clustered"},
            [SEARCH_ORDER] = {"order", "random", .choices = "random,sorted,same"},
            [SEARCH_QUERIES] = {"queries", "100", .min = 1, .max = MOST_USER_QUERIES},
            [SEARCH_TYPE] = {"type", "f32", .choices = "f32,f64", .omit_default = true},
        },
    .extra_points = "keys=1M order=sorted",
    .variants = {{"global", "a bisection"}, {"indexed", "an index"}, {"btree", "a tree"}},
    .set_up = set_up_search,
    SHARED_FIELDS,
};

const Experiment *const all_experiments[] = {&copy, &latency, &iterate, &search, NULL};
