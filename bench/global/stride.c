#include "kernels/global/stride.h"
#include "bench/common/checks.h"

// A variant's number is also the words by which it starts late.
enum { ALIGNED, MISALIGNED };
enum { STRIDE, SPAN };
enum { SECTOR_WORDS = SECTOR_BYTES / sizeof(uint32_t) };

typedef struct {
    const uint32_t *words;
    size_t count;
    unsigned stride;
} State;

static void set_up(Point *point) {
    State *state = point->state;
    state->stride = (unsigned)point->axis[STRIDE];
    state->count = point->axis[SPAN] / sizeof(uint32_t) / state->stride;
    state->words = allocate_input(point, point->axis[SPAN] + sizeof(uint32_t), point->seed);
}

static void describe(Case *trial) {
    const State *state = trial->state;
    trial->row->work = (double)(state->count * sizeof(uint32_t));
    trial->footprint_bytes = trial->point->axis[SPAN];
    declare_checksum(trial);
}

static Kernel launch(Case *trial) {
    const State *state = trial->state;
    return launch_strided_read(state->words + trial->variant, state->count, state->stride,
                               trial->output);
}

static void verify(Case *trial) {
    const State *state = trial->state;
    require_checksum(trial, sum_input_words(trial->point->seed, (size_t)trial->variant,
                                            state->count, state->stride));
}

static void expect(Case *trial, const Row *counted) {
    const State *state = trial->state;
    unsigned last_word = (unsigned)trial->variant + (WARP_THREADS - 1) * state->stride;
    unsigned sectors = state->stride >= SECTOR_WORDS ? WARP_THREADS : last_word / SECTOR_WORDS + 1;
    expect_near(trial, "sectors a request", counted->load_sectors / counted->load_requests, sectors,
                0.01);
}

const Experiment global_stride = {
    .name = "global/stride",
    .question = "What does it cost when neighbouring threads skip words, or start off alignment?",
    .revision = 1,
    .unit = UNIT_GB_PER_S,
    .work_name = "bytes",
    .caches = CACHES_COLD,
    .axes =
        {
            [STRIDE] = {"stride", "1,2,3,4,6,8,12,16,32,64", .quick = "1,8", .min = 1, .max = 1024},
            [SPAN] = {"span", "1Gi", .min = 16 * MIB, .max = 64 * GIB, .multiple_of = 4},
        },
    .awkward_points = "stride=1,7 span=16777220",
    .variants =
        {
            [ALIGNED] = {"aligned", "a start on a 128-byte line"},
            [MISALIGNED] = {"misaligned", "a start one word late"},
        },
    .state_bytes = sizeof(State),
    .set_up = set_up,
    .describe = describe,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
