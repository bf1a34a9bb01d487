#include "kernels/sync/stencil_case.h"

// Many steps where the first launch's cost would show, and few where each takes long.
static unsigned steps_for(size_t elements) {
    return elements <= 256 * MB_KIB ? 512 : elements <= MB_MIB ? 128 : STEPS_BETWEEN_EXCHANGES;
}

static void make_reference(MbCase *c, StencilInputs *inputs) {
    inputs->expected = mb_allocate(c, inputs->array_bytes);
    if (mb_fits(c)) {
        compute_stencil_reference(inputs->stencil, inputs->expected);
    }
}

void set_up_stencil(MbCase *c, StencilInputs *inputs) {
    Stencil *stencil = &inputs->stencil;
    // The scratch follows the result, and a texture must start on 512 bytes.
    size_t padded_elements = (mb_axis(c, 0) + 127) / 128 * 128;
    inputs->array_bytes = padded_elements * sizeof(float);
    stencil->elements = (unsigned)mb_axis(c, 0);
    stencil->steps = steps_for(stencil->elements);
    stencil->initial = mb_allocate_words(c, inputs->array_bytes, mb_seed(c));
    stencil->result = mb_allocate(c, 2 * inputs->array_bytes);
    stencil->scratch = stencil->result ? stencil->result + padded_elements : NULL;
    make_reference(c, inputs);
}

StencilInputs with_fewer_steps(MbCase *c, StencilInputs inputs, unsigned steps) {
    if (steps < inputs.stencil.steps) {
        inputs.stencil.steps = steps;
        make_reference(c, &inputs);
    }
    return inputs;
}

void declare_stencil_output(MbCase *c, const StencilInputs *inputs) {
    mb_set_output(c, inputs->stencil.result, 2 * inputs->array_bytes);
}

void require_cooperative_launch(MbCase *c) {
    if (!mb_device(c)->can_launch_cooperatively) {
        mb_skip(c, "this GPU or driver has no cooperative launch");
    }
}

MbMismatches check_stencil(const StencilInputs *inputs) {
    return mb_compare_words(inputs->stencil.result, inputs->expected, inputs->stencil.elements);
}

size_t stencil_sectors(const StencilInputs *inputs) {
    return (inputs->stencil.elements * sizeof(float) + MB_SECTOR_BYTES - 1) / MB_SECTOR_BYTES;
}

double states_stored_per_step(MbCase *c, const StencilInputs *inputs) {
    return mb_counter(c, "store_sectors") / (double)stencil_sectors(inputs) / inputs->stencil.steps;
}
