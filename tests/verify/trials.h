// Contests between a baseline, a right rival and a wrong one, for a real GPU and the fake alike.
// In each, the wrong one does less work. trials.c declares them, and test_trials.py has what must
// come of each. The kernels' bodies are here.
#pragma once

#include "harness/core/survey.h"

typedef enum {
    ADDS_WRONG_FACTOR,
    SUMS_A_QUARTER,
    OVERWRITES_INSTEAD_OF_ADDING,
    IN_PLACE,
    COUNTS_ON_CLEARED_BINS,
    ADDS_TOO_LITTLE_TO_SEE,
    ADDS_UNDER_A_LAX_HOOK,
    NAN_INPUTS,
    INFINITE_RESULTS,
    ZERO_RESULTS,
    MEANT_ZEROS,
    TINY_RESULTS,
    ROUNDS_TWICE,
    TICKETS,
    SAVES_ITS_RESULT,
    PREPARE_DOES_THE_WORK,
    SKIPS_WHAT_IS_THERE,
    UNJOINED,
    UNJOINED_IN_A_GRAPH,
    UNJOINED_AND_COLD,
    FORKED_BUT_UNJOINED,
    ALL_WRITE_A_QUARTER,
    SKIPS_MINUS_ONES,
    SECOND_OUTPUT,
    PAST_THE_END,
    BEFORE_THE_START,
    ON_THE_HOST,
    QUARTER_UNDER_A_LAX_HOOK,
    LIVES_ON_SCRATCH,
    ZEROS_BESIDE_A_MASK,
    ADDS_WITH_ANOTHER_ROUNDING,
    COUNTS_NOTHING,
    TRIAL_COUNT
} Trial;

typedef enum { PLAIN, RIGHT, WRONG } Entrant;

typedef struct {
    Trial trial;
    Entrant entrant;
    size_t count;
    const float *x;
    void *y, *second;
    float *saved;
    unsigned *launches; // since the last `prepare`
} TrialJob;

#ifdef __CUDA_ARCH__
#define ADD_TO(place, value) atomicAdd(place, value)
#else
#define ADD_TO(place, value) (*(place) += (value))
#endif

MB_HOST_DEVICE uint16_t to_bfloat16(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

MB_HOST_DEVICE float rounded(float value) {
    return (float)value_of_bits(to_bfloat16(value), MB_BFLOAT16);
}

// Twice x, in many steps.
MB_HOST_DEVICE float slowly_doubled(float x) {
    float sum = 0;
    for (int i = 0; i < 2048; i++) {
        sum += x / 1024;
    }
    return sum;
}

// Does element i, and returns how much work that was.
MB_HOST_DEVICE double do_element(TrialJob job, size_t i) {
    float x = job.x[i], *y = (float *)job.y;
    bool is_wrong = job.entrant == WRONG;
    switch (job.trial) {
    case ADDS_WRONG_FACTOR:
    case ADDS_UNDER_A_LAX_HOOK:
        y[i] += (is_wrong ? 999.0F : 2.0F) * x;
        break;
    case SUMS_A_QUARTER:
        if (is_wrong && i % 4) {
            return 0;
        }
        ADD_TO(&y[i / 64], fabsf(x));
        break;
    case OVERWRITES_INSTEAD_OF_ADDING:
        y[i] = (is_wrong ? 0 : y[i]) + 2 * x;
        break;
    case IN_PLACE: // on the set-up's numbers, which are over 5
        if (y[i] > 5.5F && !is_wrong) {
            y[i] = 11 - y[i];
        }
        break;
    case COUNTS_ON_CLEARED_BINS:
        ADD_TO((int *)job.y + i / 64, is_wrong ? 1 : 1 + (x > 0));
        break;
    case ADDS_TOO_LITTLE_TO_SEE:
        y[i] += is_wrong ? 0 : 1e-6F * x;
        break;
    case NAN_INPUTS:
        y[i] = is_wrong ? NAN : sqrtf(x - 2);
        break;
    case INFINITE_RESULTS:
        y[i] = is_wrong ? INFINITY : (x + 2) * 1e30F * 1e30F;
        break;
    case ZERO_RESULTS:
    case MEANT_ZEROS:
        y[i] = is_wrong ? 0 : (x + 2) * 1e-30F * 1e-30F;
        break;
    case TINY_RESULTS: // halves of about 3e-6
        ((uint16_t *)job.y)[i] = is_wrong ? 0 : (uint16_t)(40 + i % 20 + job.entrant);
        break;
    case ROUNDS_TWICE: { // the wrong one leaves out a weight
        float weight = is_wrong ? 1 : 1 + job.x[i / 2] / 4, bias = job.x[i / 3];
        ((uint16_t *)job.y)[i] = to_bfloat16(
            (job.entrant == RIGHT ? rounded(rounded(x * 0.7F) * weight) : x * 0.7F * weight) +
            bias);
        break;
    }
    case TICKETS:
    case PREPARE_DOES_THE_WORK:
        if (is_wrong && *job.launches) {
            return 0;
        }
        y[i] = slowly_doubled(x);
        break;
    case SAVES_ITS_RESULT:
        if (is_wrong && *job.launches) {
            y[i] = job.saved[i];
            return 0.1;
        }
        y[i] = job.saved[i] = slowly_doubled(x);
        break;
    case FORKED_BUT_UNJOINED:
        y[i] = slowly_doubled(slowly_doubled(slowly_doubled(x)));
        break;
    case SKIPS_WHAT_IS_THERE:
        if (is_wrong && y[i] > 2) {
            return 0.1;
        }
        y[i] = slowly_doubled(x) + 5;
        break;
    case ALL_WRITE_A_QUARTER:
        if (i < job.count / 4) {
            y[i] = x;
        }
        break;
    case SKIPS_MINUS_ONES:
        if (x > 0 || !is_wrong) {
            ((int *)job.y)[i] = x > 0 ? (int)i : -1;
        }
        break;
    case SECOND_OUTPUT:
        y[i] = 2 * x;
        if (!is_wrong) {
            ((int *)job.second)[i] = (int)i;
        }
        break;
    case PAST_THE_END:
    case BEFORE_THE_START:
        y[i] = 2 * x;
        if (is_wrong && i < 32) {
            y[job.trial == PAST_THE_END ? (ptrdiff_t)(job.count + i) : -1 - (ptrdiff_t)i] += x;
        }
        break;
    case QUARTER_UNDER_A_LAX_HOOK:
        if (!is_wrong || i < job.count / 4) {
            y[i] = 2 * x;
        }
        break;
    case LIVES_ON_SCRATCH:
        if (!is_wrong || i < job.count / 4) {
            job.saved[i] = 2 * x;
        }
        y[i] = job.saved[i] + 1;
        break;
    case ZEROS_BESIDE_A_MASK:
        y[i] = i % 64 == 0 ? -1e4F : is_wrong ? 0 : 1e-5F * (x + 2);
        break;
    case ADDS_WITH_ANOTHER_ROUNDING:
        y[i] += (x + 1) * (is_wrong ? 0.71F : job.entrant == RIGHT ? 0.70000005F : 0.7F) / 2;
        break;
    case COUNTS_NOTHING:
        if (x > 5 && !is_wrong) {
            ADD_TO((int *)job.y, 1);
        }
        break;
    case ON_THE_HOST:
        y[i] = is_wrong && i == 77 ? 0 : 2 * x;
        break;
    default:
        y[i] = 2 * x;
    }
    bool saves_by_repeating = job.trial >= TICKETS && job.trial <= SKIPS_WHAT_IS_THERE;
    return is_wrong && !saves_by_repeating ? 0.5 : 1;
}

typedef enum { ON_ITS_STREAM, FORKED_AND_JOINED, LOOSE, ONLY_FORKED } Streams;

// The device's part: on_gpu.cu, or on_fake.c.
MB_EXTERN_C float *make_inputs(MbCase *c, size_t count, float offset);
MB_EXTERN_C void *allocate_on_host(MbCase *c, size_t bytes);
MB_EXTERN_C void queue_clearing(void *memory, size_t bytes, MbStream stream);
MB_EXTERN_C void queue_job(TrialJob job, Streams streams, MbStream stream);
MB_EXTERN_C float read_float(const float *memory);
