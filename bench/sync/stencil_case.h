// The stencil, with its known result, as both sync experiments use it.
#pragma once

#include "bench/common/checks.h"
#include "kernels/sync/stencil.h"

typedef struct {
    Stencil stencil;
    size_t array_bytes;
    float *expected;
} StencilInputs;

void set_up_stencil(Point *point, StencilInputs *inputs);

// Both working arrays are poisoned, so that no variant gains from the steps of the one before.
void declare_stencil_output(Case *trial, const StencilInputs *inputs);

// Skips the case on a GPU that cannot. Call it last in `describe`.
void require_cooperative_launch(Case *trial);

Mismatches check_stencil(const StencilInputs *inputs);

// The stores that the counters saw, in whole states a step.
double states_stored_a_step(const StencilInputs *inputs, const Row *counted);
