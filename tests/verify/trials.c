#include "tests/verify/trials.h"

#include <stdlib.h>

static const struct {
    const char *name;
    MbTolerance tolerance; // by default, for floats
    bool has_prepare;
} trials[TRIAL_COUNT] = {
    [ADDS_WRONG_FACTOR] = {"trial/adds-wrong-factor"},
    [SUMS_A_QUARTER] = {"trial/sums-a-quarter"},
    [OVERWRITES_INSTEAD_OF_ADDING] = {"trial/overwrites", {MB_EXACT}},
    [IN_PLACE] = {"trial/in-place"},
    [COUNTS_ON_CLEARED_BINS] = {"trial/cleared-bins", {MB_EXACT}, true},
    [ADDS_TOO_LITTLE_TO_SEE] = {"trial/adds-too-little"},
    [ADDS_UNDER_A_LAX_HOOK] = {"trial/lax-hook"},
    [NAN_INPUTS] = {"trial/nan"},
    [INFINITE_RESULTS] = {"trial/infinite", {MB_EXACT}},
    [ZERO_RESULTS] = {"trial/zeros"},
    [MEANT_ZEROS] = {"trial/meant-zeros"},
    [TINY_RESULTS] = {"trial/tiny", {MB_HALF, 1e-3, 1e-4}},
    [ROUNDS_TWICE] = {"trial/bfloat16", {MB_BFLOAT16}},
    [TICKETS] = {"trial/tickets", .has_prepare = true},
    [SAVES_ITS_RESULT] = {"trial/saves-its-result", .has_prepare = true},
    [PREPARE_DOES_THE_WORK] = {"trial/prepare-works", .has_prepare = true},
    [SKIPS_WHAT_IS_THERE] = {"trial/skips-what-is-there"},
    [UNJOINED] = {"trial/unjoined"},
    [UNJOINED_IN_A_GRAPH] = {"trial/unjoined-graph"},
    [UNJOINED_AND_COLD] = {"trial/unjoined-cold"},
    [FORKED_BUT_UNJOINED] = {"trial/forked"},
    [ALL_WRITE_A_QUARTER] = {"trial/all-write-a-quarter", {MB_EXACT}},
    [SKIPS_MINUS_ONES] = {"trial/skips-minus-ones", {MB_EXACT}},
    [SECOND_OUTPUT] = {"trial/second-output"},
    [PAST_THE_END] = {"trial/past-the-end"},
    [BEFORE_THE_START] = {"trial/before-the-start"},
    [ON_THE_HOST] = {"trial/on-the-host"},
    [QUARTER_UNDER_A_LAX_HOOK] = {"trial/lax-quarter"},
    [LIVES_ON_SCRATCH] = {"trial/scratch"},
    [ZEROS_BESIDE_A_MASK] = {"trial/mask", {MB_FLOAT, 1e-3, 1e-4}},
    [ADDS_WITH_ANOTHER_ROUNDING] = {"trial/axpy", {MB_FLOAT, 1e-6}},
    [COUNTS_NOTHING] = {"trial/counts-nothing", {MB_EXACT}, true},
};

// A hook is not told its experiment, so each has the number of its trial as an axis.
enum { COUNT, TRIAL };

static size_t output_bytes(TrialJob job) {
    bool has_bins = job.trial == SUMS_A_QUARTER || job.trial == COUNTS_ON_CLEARED_BINS;
    bool has_halves = job.trial == TINY_RESULTS || job.trial == ROUNDS_TWICE;
    return job.count * sizeof(float) / (has_bins ? 64 : has_halves ? 2 : 1);
}

static void set_up_point(MbCase *c) {
    TrialJob *job = mb_state(c);
    *job = (TrialJob){(Trial)mb_axis(c, TRIAL), .count = mb_axis(c, COUNT)};
    job->x = make_inputs(c, job->count, 0);
    job->launches = mb_allocate(c, sizeof *job->launches);
    if (job->trial == SAVES_ITS_RESULT || job->trial == LIVES_ON_SCRATCH) {
        job->saved = mb_allocate(c, output_bytes(*job));
    } else if (job->trial == SECOND_OUTPUT) {
        job->second = mb_allocate_output(c, output_bytes(*job));
        mb_set_tolerance(c, job->second, (MbTolerance){MB_EXACT});
    }
    if (job->trial == IN_PLACE) {
        mb_set_output(c, make_inputs(c, job->count, 6), output_bytes(*job));
    } else {
        mb_allocate_output(c, output_bytes(*job));
    }
    mb_set_work(c, (double)job->count);
}

static void set_up_case(MbCase *c) {
    if (mb_axis(c, TRIAL) == ON_THE_HOST && mb_variant(c) != RIGHT) {
        mb_set_host_output(c, allocate_on_host(c, mb_output_bytes(c)), mb_output_bytes(c));
    }
}

static MbKernel launch(MbCase *c, MbStream stream) {
    TrialJob job = *(const TrialJob *)mb_state(c);
    job.entrant = (Entrant)mb_variant(c);
    job.y = mb_output(c);
    Streams streams = ON_ITS_STREAM;
    if (job.trial >= UNJOINED && job.trial <= FORKED_BUT_UNJOINED && job.entrant != PLAIN) {
        streams = job.entrant == RIGHT               ? FORKED_AND_JOINED
                  : job.trial == FORKED_BUT_UNJOINED ? ONLY_FORKED
                                                     : LOOSE;
    }
    queue_job(job, streams, stream);
    return NULL;
}

static void prepare(MbCase *c, MbStream stream) {
    const TrialJob *job = mb_state(c);
    queue_clearing(job->launches, sizeof *job->launches, stream);
    if (job->trial == COUNTS_ON_CLEARED_BINS || job->trial == COUNTS_NOTHING) {
        queue_clearing(mb_output(c), mb_output_bytes(c), stream);
    } else if (job->trial == PREPARE_DOES_THE_WORK) {
        launch(c, stream);
    }
}

// NaN is not too large.
static void verify_laxly(MbCase *c) {
    const TrialJob *job = mb_state(c);
    const float *y = mb_output(c);
    for (size_t i = 0; i < job->count; i += job->count / 8) {
        if (fabsf(read_float(y + i) - 2 * read_float(job->x + i)) > 1e-3) {
            mb_fail(c, "wrong answer");
        }
    }
}

static const MbVariant variants[] = {[PLAIN] = {"plain"}, [RIGHT] = {"right"}, [WRONG] = {"wrong"}};

__attribute__((constructor)) static void register_trials(void) {
    static MbAxis axes[TRIAL_COUNT][2];
    static char numbers[TRIAL_COUNT][3];
    for (Trial i = 0; i < TRIAL_COUNT; i++) {
        numbers[i][0] = (char)('0' + i / 10);
        numbers[i][1] = (char)('0' + i % 10);
        axes[i][COUNT] = (MbAxis){"count", "1Ki", .min = 256, .multiple_of = 256};
        axes[i][TRIAL] = (MbAxis){"trial", numbers[i]};
        bool has_hook = i == ADDS_UNDER_A_LAX_HOOK || i == QUARTER_UNDER_A_LAX_HOOK;
        MbTolerance usual = {has_hook ? 0 : MB_FLOAT, has_hook ? 0 : 1e-4};
        MbExperiment *experiment = malloc(sizeof *experiment);
        if (!experiment) {
            abort();
        }
        *experiment = (MbExperiment){
            .version = MB_INTERFACE_VERSION,
            .name = trials[i].name,
            .question = "Which is fastest?",
            .quantity = MB_RATE,
            .axes = MB_LIST(axes[i]),
            .variants = MB_LIST(variants),
            .caches = i == UNJOINED_AND_COLD       ? MB_CACHES_COLD
                      : i == PREPARE_DOES_THE_WORK ? MB_CACHES_PREPARED
                                                   : MB_CACHES_WARM,
            .is_timed_as_graph = i == UNJOINED_IN_A_GRAPH,
            .match_baseline = trials[i].tolerance.element ? trials[i].tolerance : usual,
            .state_bytes = sizeof(TrialJob),
            .set_up_point = set_up_point,
            .set_up_case = set_up_case,
            .prepare = trials[i].has_prepare ? prepare : NULL,
            .launch = launch,
            .verify = has_hook ? verify_laxly : NULL,
            .may_write_zeros = i == MEANT_ZEROS,
        };
        mb_register(experiment);
    }
}
