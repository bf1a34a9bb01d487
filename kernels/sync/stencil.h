// The three-point stencil that the sync experiments iterate. Its two end elements stay as they are.
#pragma once

#include <membench/random.h>
#include <membench/resources.h>

enum { STEPS_BETWEEN_EXCHANGES = 32, STENCIL_THREADS = 256 };

// Each array is padded to a multiple of four floats. Steps alternate between `scratch` and
// `result`, so that the last one writes `result`.
typedef struct {
    const float *initial;
    float *scratch, *result;
    unsigned elements;
    unsigned steps; // for tiles, a multiple of STEPS_BETWEEN_EXCHANGES
} Stencil;

typedef struct {
    unsigned threads; // per block
    unsigned vectors; // of four floats, which a thread steps at a time: 1 or 4
} StepShape;

// The state after all steps, by the plainest means. Leaves `stencil.scratch` changed.
MB_EXTERN_C void compute_stencil_reference(Stencil stencil, float *expected);
