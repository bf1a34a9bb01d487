#include "kernels/health/sms.h"

#include "kernels/common/sm_census.h"

#include <math.h>

// A launch takes under 100 microseconds, and the samples are few, as there are many SMs.
enum { MOVED_BYTES = 16 << 20, PLACEMENTS = 5 };

typedef struct {
    uint32_t *inputs; // one for each placement
    SmReport *reports;
} State;

static SmTest test_of(const MbCase *c) {
    const State *state = mb_state(c);
    SmTest test = {.path = (SmPath)mb_variant(c),
                   .sm = id_of_sm(mb_device(c), (unsigned)mb_axis(c, 0)),
                   .bytes = SM_INPUT_BYTES,
                   .input = state->inputs,
                   .first_word = (size_t)mb_placement(c) * SM_INPUT_WORDS,
                   .seed = mb_seed(c),
                   .report = &state->reports[mb_variant(c)]};
    if (test.path == THROUGH_SHARED) {
        test.bytes = mb_device(c)->shared_bytes_per_block;
    }
    test.rounds = (unsigned)(MOVED_BYTES / test.bytes / (test.path == THROUGH_L1 ? 1 : 2));
    return test;
}

static void set_up_point(MbCase *c) {
    if (mb_axis(c, 0) >= mb_device(c)->sm_count) {
        mb_omit(c, "needs more SMs than this GPU has");
        return;
    }
    State *state = mb_state(c);
    state->inputs = mb_allocate(c, (size_t)PLACEMENTS * SM_INPUT_BYTES);
    if (state->inputs) {
        fill_sm_inputs(state->inputs, (size_t)PLACEMENTS * SM_INPUT_WORDS, mb_seed(c));
    }
    state->reports = mb_allocate(c, SM_PATHS * sizeof(SmReport));
    mb_set_placements(c, PLACEMENTS);
}

static void set_up_case(MbCase *c) {
    SmTest test = test_of(c);
    mb_set_work(c, (double)test.bytes * test.rounds * (test.path == THROUGH_SHARED ? 2 : 1));
    clear_sm_report(test.report);
}

static void prepare(MbCase *c, MbStream stream) {
    clear_sm_claims(test_of(c).report, stream);
}

static MbKernel launch(MbCase *c, MbStream stream) {
    return launch_sm_test(test_of(c), stream);
}

// The wrong bits are those of all launches so far.
static void verify(MbCase *c) {
    SmReport report = download_sm_report(test_of(c).report);
    if (report.wrong_bits) {
        mb_fail(c, "wrong answer: words differ in the bits 0x%08x", report.wrong_bits);
    } else if (!report.claims) {
        mb_skip(c, "no block came to the SM");
    } else if (report.nanoseconds) {
        // A point is too short for the harness to probe the clock again.
        mb_set_figure(c, "clock_mhz",
                      round(1e3 * (double)report.cycles / (double)report.nanoseconds));
    }
}

static const MbAxis axes[] = {{"sm", "0..255", "SM", .quick = "0,1,2,3", .max = 255}};

static const MbVariant variants[SM_PATHS] = {
    [THROUGH_SHARED] = {"shared", "writes and reads of all its shared memory",
                        .role = MB_REFERENCE},
    [THROUGH_L1] = {"l1", "loads that hit in L1", .role = MB_REFERENCE},
    [THROUGH_L2] = {"l2", "loads that hit in L2", .role = MB_REFERENCE},
};

static const char analysis[] =
    "spread l2\n"
    "  even,uneven: On its own, an SM reads {a:value} to {b:value} GB/s from L2.\n"
    "and spread l1\n"
    "  even,uneven: L1 gives it {a:value} to {b:value} GB/s.\n"
    "and spread shared\n"
    "  even,uneven: Shared memory gives it {a:value} to {b:value} GB/s.";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "health/sms",
    .question = "Does each SM move data correctly, and as fast as the others?",
    .quantity = MB_BANDWIDTH,
    .value_label = "bytes read plus written",
    .axes = MB_LIST(axes),
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .figures = "clock_mhz",
    .caches = MB_CACHES_PREPARED,
    .state_bytes = sizeof(State),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .prepare = prepare,
    .launch = launch,
    .verify = verify,
    .health_cases = "sm=0..255",
    .alike = MB_ALIKE_POINTS,
    .runs_on_request = true,
};
MB_REGISTER(experiment)
