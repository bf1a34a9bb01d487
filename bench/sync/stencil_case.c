#include "bench/sync/stencil_case.h"

// Many steps where the first launch's cost would show, and few where each takes long.
static unsigned steps_for(size_t elements) {
    return elements <= 256 * KIB ? 512 : elements <= MIB ? 128 : STEPS_BETWEEN_EXCHANGES;
}

void set_up_stencil(Point *point, StencilInputs *inputs) {
    Stencil *stencil = &inputs->stencil;
    // The scratch follows the result, and a texture must start on 512 bytes.
    size_t padded_elements = (point->axis[0] + 127) / 128 * 128;
    inputs->array_bytes = padded_elements * sizeof(float);
    stencil->elements = (unsigned)point->axis[0];
    stencil->steps = steps_for(stencil->elements);
    stencil->initial = allocate_input(point, inputs->array_bytes, point->seed);
    stencil->result = point_allocate(point, 2 * inputs->array_bytes);
    inputs->expected = point_allocate(point, inputs->array_bytes);
    if (point_fits(point)) {
        stencil->scratch = stencil->result + padded_elements;
        compute_stencil_reference(*stencil, inputs->expected);
    }
}

void declare_stencil_output(Case *trial, const StencilInputs *inputs) {
    declare_output(trial, inputs->stencil.result, 2 * inputs->array_bytes);
}

void require_cooperative_launch(Case *trial) {
    if (!trial->point->device->can_launch_cooperatively) {
        case_skip(trial, "this GPU or driver has no cooperative launch");
    }
}

Mismatches check_stencil(const StencilInputs *inputs) {
    return compare_words(inputs->stencil.result, inputs->expected, inputs->stencil.elements);
}

double states_stored_a_step(const StencilInputs *inputs, const Row *counted) {
    size_t state_sectors =
        (inputs->stencil.elements * sizeof(float) + SECTOR_BYTES - 1) / SECTOR_BYTES;
    return counted->store_sectors / (double)state_sectors / inputs->stencil.steps;
}
