// One experiment for each way of measuring. Variant n does n + 1 million units of work in a
// microsecond, or in FAKE_SLOWDOWN of them. The launches that these globs match go astray:
// FAKE_WRONG writes a wrong answer, FAKE_IDLE writes none, FAKE_NOISY takes a random time, and
// FAKE_CACHED does not reach DRAM. FAKE_WRONG_FROM is the launch from which all answers are wrong.
// Each variant allocates FAKE_OWN_MIB for itself on the GPU, and FAKE_HOST_MIB on the host.
#include "harness/support/text.h"
#include "tests/measure/fake.h"
#include <membench/experiment.h>

#include <inttypes.h>
#include <stdlib.h>

enum {
    ANSWER = 42,
    CHASE_STEPS = 1000,
    CHASE_CYCLES = 500,
    INDEX_BYTES = 64 << 20,
    MOST_SHOWN = 50
};

enum { KEYS, DIST, ORDER, QUERIES, TYPE };

typedef struct {
    const MbExperiment *experiment;
    uint64_t host_output;
} State;

static const MbExperiment copy, latency, iterate, search;

static void begin(MbCase *c, const MbExperiment *experiment, double work, size_t bytes) {
    fake_event("set_up %s %zu seed=%" PRIu32, experiment->name, mb_axis(c, 0), mb_seed(c));
    *(State *)mb_state(c) = (State){experiment, 0};
    mb_set_work(c, work);
    mb_set_output(c, mb_allocate(c, bytes < 8 ? 8 : bytes), sizeof(uint64_t));
}

static void set_up_copy(MbCase *c) {
    begin(c, &copy, (double)mb_axis(c, 0), mb_axis(c, 0));
    mb_set_footprint(c, mb_axis(c, 0));
}

static void set_up_latency(MbCase *c) {
    begin(c, &latency, CHASE_STEPS, mb_axis(c, 0));
}

static void set_up_iterate(MbCase *c) {
    begin(c, &iterate, 2e6, mb_axis(c, 0));
}

static void show_numbers(const char *name, const double *numbers, size_t count) {
    char text[2048] = "";
    for (size_t i = 0; i < count && i < MOST_SHOWN; i++) {
        append_text(text, sizeof text, " %.15g", numbers[i]);
    }
    fake_event("%s%s", name, text);
}

static void set_up_search(MbCase *c) {
    begin(c, &search, (double)mb_axis(c, QUERIES), mb_axis(c, KEYS) * 4);
    if (mb_input(c, "table", NULL)) {
        size_t count;
        const double *queries = mb_input(c, "queries", &count);
        show_numbers("keys", mb_input(c, "table", NULL), mb_axis(c, KEYS));
        show_numbers("queries", queries, count);
    }
    const uint64_t *integers = mb_input_integers(c, "table");
    for (size_t i = 0; integers && i < mb_axis(c, KEYS); i++) {
        fake_event("integer %llu", (unsigned long long)integers[i]);
    }
}

static const MbVariant *variant_of(const MbCase *c) {
    return &((const State *)mb_state(c))->experiment->variants.items[mb_variant(c)];
}

static void note(const char *what, const MbCase *c) {
    const State *state = mb_state(c);
    fake_event("%s %s %s %zu", what, state->experiment->name, variant_of(c)->name, mb_axis(c, 0));
}

static void set_up_case(MbCase *c) {
    State *state = mb_state(c);
    note("set_up_case", c);
    if (variant_of(c)->host_bound) {
        mb_set_host_output(c, &state->host_output, sizeof state->host_output);
    }
    if (getenv("FAKE_OWN_MIB")) {
        mb_allocate(c, (size_t)fake_number("FAKE_OWN_MIB", 0) * MB_MIB);
        mb_allocate_pageable(c, (size_t)fake_number("FAKE_HOST_MIB", 0) * MB_MIB);
    }
    if (state->experiment == &search && mb_variant(c) == 1) {
        mb_allocate(c, INDEX_BYTES);
        mb_set_figure(c, "index_bytes", INDEX_BYTES);
        mb_set_figure(c, "build_us", 100);
    }
}

static void prepare(MbCase *c, MbStream stream) {
    note(stream == gpu_stream() ? "prepare" : "stray", c);
}

static MbKernel launch(MbCase *c, MbStream stream) {
    static const int registers = 32;
    static unsigned noise_seed = 1;
    static int launches;
    double work = mb_work(c);
    note(stream != gpu_stream() ? "stray"
         : fake.is_timing       ? "timed"
         : fake.is_counting     ? "counted"
                                : "launch",
         c);
    double slowdown = fake_strikes("FAKE_NOISY") ? 1 + rand_r(&noise_seed) % 100 / 10.0 : 1;
    fake.elapsed_us +=
        slowdown * fake_number("FAKE_SLOWDOWN", 1) * work / 1e6 / (mb_variant(c) + 1);
    fake.l2_sectors = work / MB_SECTOR_BYTES;
    fake.dram_bytes = fake_strikes("FAKE_CACHED") ? 0 : work;
    bool is_wrong = fake_strikes("FAKE_WRONG") || ++launches >= fake_number("FAKE_WRONG_FROM", 1e9);
    if (!fake_strikes("FAKE_IDLE")) {
        *(uint64_t *)mb_output(c) = ANSWER + is_wrong;
    }
    return &registers;
}

// Like a real check, it sees a wrong answer when its own kernel faults.
static void verify(MbCase *c) {
    note("verify", c);
    uint64_t answer = fake.status == GPU_LOST ? 0 : *(const uint64_t *)mb_output(c);
    if (answer != ANSWER) {
        mb_fail(c, "the answer is %" PRIx64, answer);
    }
}

static double read_value(MbCase *c) {
    note("read_value", c);
    return CHASE_CYCLES;
}

static void expect(MbCase *c) {
    mb_expect_near(c, "DRAM bytes per unit of work", mb_counter(c, "dram_read_bytes") / mb_work(c),
                   1, 0.1);
}

#define SHARED_FIELDS(experiment)                                                                  \
    .version = MB_INTERFACE_VERSION, .axes = MB_LIST(experiment##_axes),                           \
    .variants = MB_LIST(experiment##_variants), .state_bytes = sizeof(State),                      \
    .set_up_point = set_up_##experiment, .set_up_case = set_up_case, .prepare = prepare,           \
    .launch = launch, .verify = verify, .expect = expect

static const MbAxis copy_axes[] = {{"bytes", "200M,400M,800M", .unit = MB_BYTES, .min = 8,
                                    .max = (size_t)1 << 40, .multiple_of = 8}};
static const MbVariant copy_variants[] = {{"plain", "plain loads", .space = "global"},
                                          {"wide", "wide loads"},
                                          {"bulk", "a bulk copy", .min_sm_version = 90}};
static const MbExperiment copy = {
    .name = "global/copy",
    .question = "Do wide loads copy faster?",
    .awkward_points = "bytes=8008",
    SHARED_FIELDS(copy),
};

static const MbAxis latency_axes[] = {
    {"bytes", "16Ki,1Mi", .unit = MB_BYTES, .min = 8, .max = 1 << 30}};
static const MbVariant latency_variants[] = {{"chase", "a pointer chase"}};
static const MbExperiment latency = {
    .name = "global/latency",
    .question = "How long does a load take?",
    .quantity = MB_LATENCY,
    .work_name = "loads",
    .caches = MB_CACHES_COLD,
    .read_value = read_value,
    SHARED_FIELDS(latency),
};

static const MbAxis iterate_axes[] = {{"elements", "4Ki", .min = 8, .max = 1 << 30}};
static const MbVariant iterate_variants[] = {{"queued", "queued launches"},
                                             {"host-sync", "a wait per step", .host_bound = true},
                                             {"host-copy", "a copy per step", .host_bound = true}};
static const MbExperiment iterate = {
    .name = "sync/iterate",
    .question = "What does a step cost?",
    .quantity = MB_TIME,
    .work_name = "steps",
    .caches = MB_CACHES_PREPARED,
    SHARED_FIELDS(iterate),
};

static const MbAxis search_axes[] = {
    [KEYS] = {"keys", "1K,1M", .min = 1, .max = INT32_MAX},
    [DIST] = {"dist", "log", .categories = "log,uniform,clustered"},
    [ORDER] = {"order", "random", .categories = "random,sorted,same"},
    [QUERIES] = {"queries", "100", .min = 1, .max = 1 << 28},
    [TYPE] = {"type", "f32", .categories = "f32,f64,i32,u32,i64,u64", .omit_default = true},
};
static const MbInput search_inputs[] = {
    {"table", "keys", 1 << 28, .count_axis = "keys", .replaces_axis = "dist", .type_axis = "type",
     .is_sorted = true},
    {"queries", "queries", 1 << 28, .count_axis = "queries", .repeats = true,
     .replaces_axis = "order", .type_axis = "type", .needs = "table"},
};
static const MbVariant search_variants[] = {
    {"global", "a bisection"}, {"indexed", "an index"}, {"btree", "a tree"}};
static const MbExperiment search = {
    .name = "texture/search",
    .question = "Does an index pay?",
    .quantity = MB_RATE,
    .work_name = "lookups",
    .is_timed_as_graph = true,
    .does_prepare_last = true,
    .figures = "index_bytes,build_us",
    .counters = "texture_sectors",
    .inputs = MB_LIST(search_inputs),
    .extra_points = "keys=1M order=sorted",
    SHARED_FIELDS(search),
};

MB_REGISTER(copy)
MB_REGISTER(latency)
MB_REGISTER(iterate)
MB_REGISTER(search)
