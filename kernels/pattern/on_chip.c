// The cases of a pattern in shared or constant memory.
#include "kernels/pattern/on_chip.h"
#include "kernels/pattern/experiment.h"

#include "harness/suite/case.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WAVEFRONTS "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"

enum { FEWEST_REPEATS = 256, MOST_REPEATS = 1024 };

static size_t words_of(const Pattern *pattern) {
    return (pattern->span_bytes + LINE_BYTES - 1) / LINE_BYTES * BANKS;
}

static double requests_made(const Repetition *plan) {
    return (double)plan->blocks * REPEATING_WARPS * plan->requests * plan->repeats;
}

static void set_up_case(MbCase *c) {
    const Pattern *pattern = pattern_of(c);
    bool is_shared = pattern->access.space == IN_SHARED;
    size_t count = pattern->request_count, words = count * (MB_WARP_THREADS + 1);
    uint32_t *table = mb_allocate(c, words * sizeof *table);
    Repetition *plan = mb_case_state(c);
    *plan = (Repetition){
        pattern->access,
        table,
        .requests = (unsigned)count,
        .repeats = count <= 8 ? MOST_REPEATS : FEWEST_REPEATS,
        .words = is_shared ? (unsigned)words_of(pattern) : 0,
        .blocks = mb_device(c)->sm_count,
        .seed = mb_seed(c),
    };
    mb_require_shared_bytes(c, plan->words * sizeof(uint32_t));
    mb_set_work(c, requests_made(plan) * MB_WARP_THREADS * pattern->access.bytes);
    mb_set_level(c, space_names[pattern->access.space]);
    case_may_reuse(c, requests_made(plan) * pattern->cost.actual * LINE_BYTES);
    mb_set_figure(c, "predicted", pattern->cost.actual);
    mb_set_figure(c, "ideal", pattern->cost.ideal);
    mb_allocate_checksum(c);
    if (!mb_fits(c)) {
        return;
    }
    uint32_t *on_host = memset(allocate_zeroed(words, sizeof *table), 0xFF, words * sizeof *table);
    for (size_t i = 0; i < count * MB_WARP_THREADS; i++) {
        on_host[i] =
            (uint32_t)pattern->requests[i / MB_WARP_THREADS].addresses[i % MB_WARP_THREADS];
    }
    copy_bytes(table, on_host, words * sizeof *table);
    plan->cycles = table + count * MB_WARP_THREADS;
    free(on_host);
    if (!is_shared) {
        fill_constant_memory(plan->seed);
    }
}

static MbKernel launch(MbCase *c, MbStream stream) {
    return launch_repetition(*(Repetition *)mb_case_state(c), mb_output(c), stream);
}

// Makes a lane's accesses in `memory` for all warps, and adds what it loads to the sums of the
// lanes that get it. ldmatrix deals the row that a lane names out to four lanes.
static void replay(const Repetition *plan, uint32_t *memory, unsigned lane, uint32_t address,
                   uint32_t *loaded) {
    Access access = plan->access;
    uint32_t shift = address % BANK_BYTES * 8;
    uint32_t mask = (access.bytes < BANK_BYTES ? (1U << 8 * access.bytes) - 1 : UINT32_MAX)
                    << shift;
    for (uint32_t at = address; at < address + access.bytes; at += BANK_BYTES) {
        uint32_t *word = &memory[at / BANK_BYTES];
        if (access.op == LOAD || access.op == LDMATRIX) {
            unsigned receiver =
                access.op == LOAD ? lane : lane % 8 * 4 + (at - address) / BANK_BYTES;
            loaded[receiver] += plan->repeats * ((*word & mask) >> shift);
        } else if (access.op == ATOMIC && !is_exchange(access)) {
            *word += plan->repeats * REPEATING_WARPS * (lane + 1);
        } else {
            *word = (*word & ~mask) | (stored_word(plan->seed, at) & mask);
        }
    }
}

static uint32_t expected_sum(const Pattern *pattern, const Repetition *plan) {
    uint32_t *memory = allocate_zeroed(words_of(pattern), sizeof *memory);
    uint32_t loaded[MB_WARP_THREADS] = {0}, sum = 0;
    for (size_t w = 0; w < words_of(pattern); w++) {
        memory[w] = mb_input_word(plan->seed, w);
    }
    for (size_t i = 0; i < pattern->request_count; i++) {
        for (unsigned lane = 0; lane < MB_WARP_THREADS; lane++) {
            replay(plan, memory, lane, (uint32_t)pattern->requests[i].addresses[lane], loaded);
        }
    }
    for (size_t thread = 0; thread < (size_t)plan->blocks * REPEATING_WARPS * MB_WARP_THREADS;
         thread++) {
        sum += loaded[thread % MB_WARP_THREADS] * load_weight(thread);
    }
    for (uint32_t w = 0; w < plan->words; w++) {
        sum += memory[w] * (2 * w + 1) * plan->blocks;
    }
    free(memory);
    return sum;
}

// Turing's shared memory, and constant memory, take two cycles for each turn.
static double cycles_per_turn(const MbCase *c, Access access) {
    return access.space == IN_CONSTANT || mb_device(c)->sm_version < 80 ? 2 : 1;
}

// A request takes whole turns, so what lies near a whole number is that.
static double timed_cost(const MbCase *c, const Repetition *plan) {
    const double near = 0.2;
    uint32_t *cycles = allocate_zeroed(plan->requests, sizeof *cycles);
    copy_bytes(cycles, plan->cycles, plan->requests * sizeof *cycles);
    double sum = 0;
    for (unsigned i = 0; i < plan->requests; i++) {
        double turns =
            cycles[i] / (cycles_per_turn(c, plan->access) * REPEATING_WARPS * plan->repeats);
        sum +=
            pattern_of(c)->shares[i] * (fabs(turns - round(turns)) < near ? round(turns) : turns);
    }
    free(cycles);
    return sum;
}

static void verify(MbCase *c) {
    const Repetition *plan = mb_case_state(c);
    mb_set_figure(c, "timed", timed_cost(c, plan));
    mb_require_checksum(c, expected_sum(pattern_of(c), plan));
}

static void expect(MbCase *c) {
    const Pattern *pattern = pattern_of(c);
    const Repetition *plan = mb_case_state(c);
    // Each word is also written at the start, and read at the end.
    double other = 2.0 * plan->blocks * plan->words / BANKS;
    double counted = pattern->access.space == IN_SHARED ? mb_counter(c, WAVEFRONTS) - other
                                                        : mb_counter(c, "constant_requests");
    // The requests that are measured are not quite in the proportions of all.
    double predicted = 0;
    for (size_t i = 0; i < pattern->request_count; i++) {
        predicted += request_cost(&pattern->requests[i]).actual / plan->requests;
    }
    counted *= pattern->cost.actual / predicted / requests_made(plan);
    mb_set_figure(c, "counted", counted);
    mb_expect_near(c, phrase("%s per request", cost_units(pattern->access.space)).text, counted,
                   pattern->cost.actual, 0.02);
}

void describe_on_chip(MbExperiment *experiment, const Patterns *patterns) {
    Space space = patterns->at->access.space;
    experiment->counters = space == IN_SHARED ? WAVEFRONTS : "constant_requests,constant_misses";
    experiment->case_state_bytes = sizeof(Repetition);
    experiment->set_up_case = set_up_case;
    experiment->launch = launch;
    experiment->verify = verify;
    experiment->expect = expect;
}
