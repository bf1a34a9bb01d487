// The stencil, with its known result, as both sync experiments use it.
#pragma once

#include "kernels/sync/stencil.h"

typedef struct {
    Stencil stencil;
    size_t array_bytes;
    float *expected;
} StencilInputs;

void set_up_stencil(MbCase *c, StencilInputs *inputs);

// The same arrays, and the result after at most so many steps.
StencilInputs with_fewer_steps(MbCase *c, StencilInputs inputs, unsigned steps);

// Both working arrays are poisoned, so that no variant gains from the steps of the one before.
void declare_stencil_output(MbCase *c, const StencilInputs *inputs);

// Skips the case on a GPU that cannot.
void require_cooperative_launch(MbCase *c);

MbMismatches check_stencil(const StencilInputs *inputs);

size_t stencil_sectors(const StencilInputs *inputs); // of one state

// The stores that the counters saw, in whole states per step.
double states_stored_per_step(MbCase *c, const StencilInputs *inputs);
