#include "harness/measure/case.h"
#include "harness/measure/gpu.h"
#include "harness/support/memory.h"

static Output *find_output(const MbCase *c, const void *memory) {
    for (size_t i = 0; i < c->output_count; i++) {
        if (c->outputs[i].buffer.memory == memory) {
            return &c->outputs[i];
        }
    }
    return NULL;
}

static void add_output(MbCase *c, Output output) {
    c->outputs = grow_by_one(c->outputs, c->output_count, sizeof output);
    c->outputs[c->output_count++] = output;
}

// Memory that did not fit is no output, and neither is what is declared twice.
static void declare(MbCase *c, Buffer buffer) {
    Output *earlier = find_output(c, buffer.memory);
    c->last_output = buffer;
    if (earlier) {
        earlier->buffer = buffer;
    } else if (buffer.memory) {
        add_output(c, (Output){buffer, c->point->experiment->match_baseline});
    }
}

void *mb_allocate_output(MbCase *c, size_t bytes) {
    void *memory = mb_allocate(c, bytes);
    mb_set_output(c, memory, bytes);
    if (memory && c->point->experiment->match_baseline.element) {
        gpu_set_bytes(memory, 0xFF, bytes); // so that it shows whether the set-up fills it
    }
    return memory;
}

void mb_set_output(MbCase *c, void *on_device, size_t bytes) {
    declare(c, (Buffer){on_device, bytes});
}

void mb_set_host_output(MbCase *c, void *on_host, size_t bytes) {
    declare(c, (Buffer){on_host, bytes, .on_host = true});
}

void mb_set_tolerance(MbCase *c, const void *output, MbTolerance tolerance) {
    Output *found = find_output(c, output);
    if (found) {
        found->tolerance = tolerance;
    } else if (mb_fits(c)) {
        mb_fail(c, "mb_set_tolerance is given an address that is no output");
    }
}

void *mb_output(const MbCase *c) {
    return c->last_output.memory;
}

size_t mb_output_bytes(const MbCase *c) {
    return c->last_output.bytes;
}

void outputs_inherit(MbCase *c, const MbCase *all) {
    c->last_output = all->last_output;
    for (size_t i = 0; i < all->output_count; i++) {
        add_output(c, all->outputs[i]);
        c->outputs[i].is_inherited = true;
    }
}

bool has_output_in_place(const MbCase *c) {
    for (size_t i = 0; i < c->output_count; i++) {
        if (c->outputs[i].reference && c->outputs[i].reference->is_in_place) {
            return true;
        }
    }
    return false;
}

Contents output_start(const MbCase *c, const Output *output, Start start) {
    const Reference *reference = output->reference;
    bool needs_numbers = reference && reference->is_in_place && !c->point->experiment->verify;
    return needs_numbers || (reference && start == ON_NUMBERS) ? reference->start
                                                               : (Contents){.filling = POISON};
}

void outputs_reset(MbCase *c, Start start) {
    for (const Output *output = c->outputs; output < c->outputs + c->output_count; output++) {
        MbElement element = output->reference ? output->reference->tolerance.element : MB_EXACT;
        buffer_fill(output->buffer, element, output_start(c, output, start));
    }
}

uint64_t outputs_fingerprint(const MbCase *c) {
    uint64_t fingerprint = 0;
    for (size_t i = 0; i < c->output_count; i++) {
        Buffer buffer = c->outputs[i].buffer;
        Survey survey = {{buffer.bytes % sizeof(float) ? MB_EXACT : MB_FLOAT}};
        fingerprint = 31 * fingerprint + buffer_survey(buffer, survey).fingerprint;
    }
    return fingerprint;
}

bool is_blank(Buffer buffer) {
    size_t count;
    Tally words = buffer_sample(buffer, &count);
    return count && words.blank == count;
}
