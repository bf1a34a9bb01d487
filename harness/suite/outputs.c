#include "harness/suite/outputs.h"
#include "harness/core/device.h"
#include "harness/core/fingerprint.h"
#include "harness/suite/case.h"
#include "harness/support/memory.h"

#include <stdlib.h>

void buffer_fill(Buffer buffer, MbElement element, Contents contents) {
    size_t count = buffer.bytes / element_bytes(element);
    int byte = contents.filling == ZEROS ? 0 : 0xFF;
    if (contents.memory) {
        meter_copy(gpu_meter(), buffer.memory, contents.memory, buffer.bytes);
    } else if (!buffer.on_host && contents.filling != NUMBERS) {
        gpu_set_bytes(buffer.memory, byte, buffer.bytes);
    } else if (!buffer.on_host) {
        meter_write_numbers(gpu_meter(), buffer.memory, element, count);
    } else {
        gpu_wait(); // an earlier launch may still be writing it
        memset(buffer.memory, byte, buffer.bytes);
        for (size_t i = 0; contents.filling == NUMBERS && i < count; i++) {
            write_number(buffer.memory, element, i);
        }
    }
}

// Returns the copy, which the caller frees.
static void *bring_to_host(Contents *contents, size_t bytes) {
    void *copy = contents->memory ? allocate_zeroed(bytes, 1) : NULL;
    if (copy) {
        meter_copy(gpu_meter(), copy, contents->memory, bytes);
        contents->memory = copy;
    }
    return copy;
}

Tally buffer_survey(Buffer buffer, Survey survey) {
    if (!survey.stride) {
        survey.count = buffer.bytes / element_bytes(survey.tolerance.element);
    }
    survey.actual = (Contents){buffer.memory};
    if (!buffer.on_host) {
        return meter_survey(gpu_meter(), &survey);
    }
    void *expected = bring_to_host(&survey.expected, buffer.bytes);
    void *start = bring_to_host(&survey.start, buffer.bytes);
    Tally tally = {0};
    for (size_t i = 0; i < survey.count; i++) {
        survey_element(&survey, i, &tally);
    }
    free(expected);
    free(start);
    return tally;
}

void *between_guards(MbCase *c, void *allocation, size_t bytes, bool on_host) {
    if (!allocation) {
        return NULL;
    }
    PointData *point = c->point;
    Buffer inside = {(char *)allocation + GUARD_BYTES, bytes, on_host};
    point->guarded = grow_by_one(point->guarded, point->guarded_count, sizeof inside);
    point->guarded[point->guarded_count++] = inside;
    return inside.memory;
}

bool holds_output(const MbCase *c, Buffer inside) {
    for (size_t i = 0; i < c->output_count; i++) {
        if ((uintptr_t)c->outputs[i].buffer.memory - (uintptr_t)inside.memory < inside.bytes) {
            return true;
        }
    }
    return false;
}

static Buffer guard_of(Buffer inside, bool is_after) {
    char *first = is_after ? inside.memory + inside.bytes : inside.memory - GUARD_BYTES;
    return (Buffer){first, GUARD_BYTES, inside.on_host};
}

// Poison would hide an addition, as it stays NaN.
static const Contents GUARD = {.filling = NUMBERS};

void guards_fill(MbCase *c) {
    for (size_t i = 0; i < 2 * c->point->guarded_count; i++) {
        if (holds_output(c, c->point->guarded[i / 2])) {
            buffer_fill(guard_of(c->point->guarded[i / 2], i % 2), MB_EXACT, GUARD);
        }
    }
}

void guards_check(MbCase *c) {
    for (size_t i = 0; i < 2 * c->point->guarded_count; i++) {
        if (holds_output(c, c->point->guarded[i / 2])) {
            Found changed = buffer_survey(guard_of(c->point->guarded[i / 2], i % 2),
                                          (Survey){{MB_EXACT}, .expected = GUARD})
                                .different;
            if (changed.count) {
                mb_fail(c, "it writes %s of its output: %zu bytes there changed",
                        i % 2 ? "past the end" : "before the start", changed.count);
            }
        }
    }
}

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

void outputs_queue_fingerprint(const MbCase *c) {
    for (const Output *output = c->outputs; output < c->outputs + c->output_count; output++) {
        if (!output->buffer.on_host) {
            meter_add_fingerprint(gpu_meter(), output->buffer.memory, output->buffer.bytes);
        }
    }
}

uint64_t outputs_host_fingerprint(const MbCase *c) {
    uint64_t sum = 0;
    for (const Output *output = c->outputs; output < c->outputs + c->output_count; output++) {
        if (output->buffer.on_host) {
            sum += fingerprint_of(output->buffer.memory, output->buffer.bytes, 0, 1);
        }
    }
    return sum;
}

uint64_t outputs_fingerprint(const MbCase *c) {
    gpu_wait();
    outputs_queue_fingerprint(c);
    return outputs_host_fingerprint(c) + meter_take_fingerprint(gpu_meter());
}
