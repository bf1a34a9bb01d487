#include "kernels/global/stride.h"

// A variant's number is also the words by which it starts late.
enum { ALIGNED, MISALIGNED };
enum { STRIDE, SPAN };
enum { SECTOR_WORDS = MB_SECTOR_BYTES / sizeof(uint32_t) };

typedef struct {
    const uint32_t *words;
    size_t count;
    unsigned stride;
} State;

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    state->stride = (unsigned)mb_axis(c, STRIDE);
    state->count = mb_axis(c, SPAN) / sizeof(uint32_t) / state->stride;
    state->words = mb_allocate_words(c, mb_axis(c, SPAN) + sizeof(uint32_t), mb_seed(c));
}

static void set_up_case(MbCase *c) {
    const State *state = mb_state(c);
    mb_set_work(c, (double)(state->count * sizeof(uint32_t)));
    mb_set_footprint(c, mb_axis(c, SPAN));
    mb_allocate_checksum(c);
    // Once each read has a DRAM access of its own, one per thread is fastest.
    mb_set_shapes(c, state->stride < 2 * SECTOR_WORDS
                         ? "threads=256,1024 reads=16; threads=256 reads=4"
                         : "threads=256,1024 reads=1");
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const State *state = mb_state(c);
    return launch_strided_read(state->words + mb_variant(c), state->count, state->stride,
                               mb_output(c), mb_shape(c, "threads"), mb_shape(c, "reads"), stream);
}

static void verify(MbCase *c) {
    const State *state = mb_state(c);
    mb_require_checksum(
        c, mb_sum_input_words(mb_seed(c), (size_t)mb_variant(c), state->count, state->stride));
}

static void expect(MbCase *c) {
    const State *state = mb_state(c);
    unsigned last_word = (unsigned)mb_variant(c) + (MB_WARP_THREADS - 1) * state->stride;
    unsigned sectors =
        state->stride >= SECTOR_WORDS ? MB_WARP_THREADS : last_word / SECTOR_WORDS + 1;
    mb_expect_near(c, "sectors per request",
                   mb_counter(c, "load_sectors") / mb_counter(c, "load_requests"), sectors, 0.01);
}

static const MbAxis axes[] = {
    [STRIDE] = {"stride", "1,2,3,4,6,8,16,32,64,128", .quick = "1,8", .min = 1, .max = 1024},
    [SPAN] = {"span", "1Gi", "size of the array", MB_BYTES, .min = 16 * MB_MIB, .max = 64 * MB_GIB,
              .multiple_of = 4},
};

static const MbVariant variants[] = {
    [ALIGNED] = {"aligned", "a start on a 128-byte line"},
    [MISALIGNED] = {"misaligned", "a start one word late"},
};

static const char analysis[] =
    "cost aligned\n"
    "  costs: Let neighbouring threads read neighbouring words: skipping words is up to {ratio} "
    "times slower.\n"
    "  flat: Skipping words costs nothing.\n"
    "and duel misaligned aligned margin 5%\n"
    "  tie,better: Starting one word late costs next to nothing.\n"
    "  worse,mixed: Starting one word late is up to {most_loss} times slower.\n"
    "detail cost aligned where stride=1,2\n"
    "  costs: A stride of 2 is already {ratio} times slower[, with {a:why} sectors per request "
    "instead of {b:why}].\n"
    "advice duel misaligned aligned margin 50%\n"
    "  tie,better: no-longer\n"
    "  mixed,worse: holds";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "global/stride",
    .question = "What does it cost when neighbouring threads skip words, or start off alignment?",
    .advice = "A misaligned access is uncoalesced, and many times slower.",
    .revision = 3,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "the words that are used",
    .caches = MB_CACHES_COLD,
    .axes = MB_LIST(axes),
    .awkward_points = "stride=1,7 span=16777220",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(State),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
