#include "harness/suite/case.h"
#include "harness/core/device.h"
#include "harness/core/sampler.h"
#include "harness/suite/descriptor.h"
#include "harness/support/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool case_is_open(const MbCase *c) {
    return c->measurement->stage != STAGE_FINISHED && !c->is_deferred;
}

const MbVariant *case_variant(const MbCase *c) {
    return &c->point->experiment->variants.items[c->variant];
}

bool case_repeats_launches(const MbCase *c) {
    const MbExperiment *experiment = c->point->experiment;
    return experiment->caches == MB_CACHES_WARM && !experiment->read_value &&
           !c->point->is_timed_singly;
}

void case_prepare(MbCase *c) {
    if (c->point->experiment->prepare) {
        c->point->experiment->prepare(c, gpu_stream());
    }
}

void case_prepare_afresh(MbCase *c, Start start) {
    if (c->prepare_leaves == LEAVES_RESULT) {
        case_prepare(c);
        outputs_reset(c, start);
    } else {
        outputs_reset(c, start);
        case_prepare(c);
    }
}

void case_prepare_sample(MbCase *c) {
    if (c->point->is_timed_singly || has_output_in_place(c)) {
        case_prepare_afresh(c, ON_POISON);
    } else {
        case_prepare(c);
    }
}

void case_launch(MbCase *c) {
    c->kernel = c->point->experiment->launch(c, gpu_stream());
}

void case_restore(MbCase *c) {
    if (c->point->experiment->restore) {
        c->point->experiment->restore(c);
    }
}

const MbDevice *mb_device(const MbCase *c) {
    return c->point->device;
}

size_t mb_axis(const MbCase *c, size_t position) {
    if (position >= c->point->experiment->axes.count) {
        measurement_abandon(c->measurement, "failed", "mb_axis is asked for an axis past the last");
        return 1;
    }
    return c->point->axis[position];
}

int mb_variant(const MbCase *c) {
    return c->variant;
}

uint32_t mb_seed(const MbCase *c) {
    return c->point->seed;
}

void *mb_state(const MbCase *c) {
    return c->point->state;
}

void *mb_case_state(const MbCase *c) {
    return c->state;
}

unsigned mb_shape(MbCase *c, const char *name) {
    double value = find_named_number(c->measurement->text.shape, name);
    if (value >= 0) {
        return (unsigned)value;
    }
    mb_fail(c, "its launch shape has no '%s'", name);
    return 1;
}

static const Input *input_of(const MbCase *c, const char *name) {
    return experiment_input(c->point->experiment, name) ? find_input(c->point->inputs, name) : NULL;
}

const uint64_t *mb_input_integers(const MbCase *c, const char *name) {
    const Input *input = input_of(c, name);
    return input ? input->numbers.integers : NULL;
}

const double *mb_input(const MbCase *c, const char *name, size_t *count) {
    const Input *input = input_of(c, name);
    if (count) {
        *count = input ? input->numbers.count : 0;
    }
    return input ? input->numbers.values : NULL;
}

void mb_set_work(MbCase *c, double work) {
    c->work = work;
}

double mb_work(const MbCase *c) {
    return c->work;
}

void mb_set_footprint(MbCase *c, size_t bytes) {
    c->footprint_bytes = bytes;
}

size_t mb_footprint(const MbCase *c) {
    return c->footprint_bytes;
}

void mb_set_level(MbCase *c, const char *level) {
    if (case_is_open(c)) {
        SET_TEXT(c->measurement, level, "%s", level);
    }
}

// Declares `text` and fills it from a function's `format` and further arguments.
#define FORMAT_ARGUMENTS(text)                                                                     \
    char text[1024];                                                                               \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    vsnprintf(text, sizeof(text), format, arguments);                                              \
    va_end(arguments)

void mb_set_shapes(MbCase *c, const char *format, ...) {
    FORMAT_ARGUMENTS(declared);
    Problem problem;
    list_free(&c->shapes);
    if (!shapes_expand(declared, &c->shapes, &problem)) {
        mb_fail(c, "%s", problem.text);
    } else if (case_is_open(c)) {
        SET_TEXT(c->measurement, shape, "%s", c->shapes.count ? c->shapes.items[0] : "");
    }
}

void mb_set_placements(MbCase *c, unsigned count) {
    c->placements = count;
    if (count > MAX_SAMPLES) {
        mb_fail(c, "it has %u placements, and the limit is %d", count, MAX_SAMPLES);
    }
}

unsigned mb_placement(const MbCase *c) {
    return c->placement;
}

void mb_set_figure(MbCase *c, const char *name, double value) {
    if (!has_item(c->point->experiment->figures, ", ", name)) {
        mb_fail(c, "'%s' is not among the experiment's .figures", name);
    }
    measurement_set_figure(c->measurement, name, value);
}

double mb_time_us(MbCase *c, void (*queue)(MbCase *c, MbStream stream)) {
    meter_start_timer(gpu_meter(), false);
    queue(c, gpu_stream());
    return meter_stop_timer(gpu_meter()).microseconds;
}

void mb_note_progress(MbCase *c) {
    gpu_wait();
    ++*c->point->heartbeat;
}

void mb_skip(MbCase *c, const char *format, ...) {
    FORMAT_ARGUMENTS(reason);
    measurement_abandon(c->measurement, "skipped", reason);
}

void mb_omit(MbCase *c, const char *reason) {
    c->measurement->is_omitted = case_is_open(c);
    mb_skip(c, "%s", reason);
}

void mb_fail(MbCase *c, const char *format, ...) {
    FORMAT_ARGUMENTS(reason);
    measurement_abandon(c->measurement, "failed", reason);
}

// The usual reasons to skip or fail a case.

void mb_require_shared_bytes(MbCase *c, size_t bytes) {
    size_t limit = c->point->device->shared_bytes_per_block;
    if (bytes > limit) {
        mb_skip(c, "a block has at most %s of shared memory", format_bytes((double)limit).text);
    }
}

void case_fail_as_unjoined(MbCase *c) {
    mb_fail(c,
            "its work is not on the stream that it is given, nor on one that it forks from it and "
            "joins to it");
}

void mb_require_no_mismatch(MbCase *c, MbMismatches mismatches) {
    if (mismatches.wrong) {
        mb_fail(c, "wrong answer in %zu of %zu elements, first at %zu", mismatches.wrong,
                mismatches.checked, mismatches.first_wrong);
    }
}

void mb_require_error_within(MbCase *c, double error, double allowed) {
    if (error <= allowed) {
        measurement_set_figure(c->measurement, "max_error", error);
    } else {
        mb_fail(c, "wrong answer: the error is %.3g, and at most %.3g is allowed", error, allowed);
    }
}

// For the `expect` hook: holds counted figures against what the kernel should have done.

double mb_counter(MbCase *c, const char *name) {
    if (!experiment_counts(c->point->experiment, name) &&
        !has_item("registers,local_bytes", ",", name)) {
        mb_fail(c, "'%s' is not among the experiment's .counters", name);
    }
    return row_figure(&c->measurement->row, name);
}

void mb_expect_between(MbCase *c, const char *what, double counted, double low, double high) {
    if (isnan(counted) || !case_is_open(c)) {
        return;
    }
    Measurement *measurement = c->measurement;
    if (!*measurement->row.why_name && isfinite(counted)) {
        SET_TEXT(measurement, why_name, "%s", what);
        measurement->row.why = counted;
    }
    bool holds = counted >= low && counted <= high;
    if (!same_text(measurement->row.evidence, "refuted")) {
        measurement->row.evidence = holds ? "confirmed" : "refuted";
    }
    ADD_TEXT(measurement, expected, "; ", "%s: %s, %s %s", what, format_figure(counted).text,
             holds ? "expected" : "but expected", format_figure(low).text);
    if (isinf(high)) {
        ADD_TEXT(measurement, expected, " ", "or more");
    } else if (high != low) {
        ADD_TEXT(measurement, expected, " ", "to %s", format_figure(high).text);
    }
}

void mb_expect_at_least(MbCase *c, const char *what, double counted, double low) {
    mb_expect_between(c, what, counted, low, INFINITY);
}

void mb_expect_near(MbCase *c, const char *what, double counted, double expected,
                    double relative_tolerance) {
    mb_expect_between(c, what, counted, expected * (1 - relative_tolerance),
                      expected * (1 + relative_tolerance));
}

void mb_expect_only_if(MbCase *c, bool present, const char *what, double counted, double low) {
    mb_expect_between(c, what, counted, present ? low : 0, present ? INFINITY : 0);
}

// Inline ECC costs a stream up to a fifth of the bandwidth. An access on its own needs a sector of
// check bits too, and a write must first read that sector.
static const double ECC_FACTOR[] = {[MB_STREAMED] = 1.25, [MB_SCATTERED] = 3};

// Four 4K displays at 144 Hz, which are also read while the profiler opens and closes its range.
static const double DISPLAY_BYTES_PER_US = 20e3, RANGE_US = 1000;

double mb_most_dram_bytes(const MbCase *c, double bytes, MbAccess access) {
    const MbDevice *device = c->point->device;
    return bytes * (device->has_inline_ecc ? ECC_FACTOR[access] : 1) +
           (device->has_watchdog ? DISPLAY_BYTES_PER_US * (c->launch_us + RANGE_US) : 0);
}

// What L2 holds at either end of the launch may be missing from the count, or added to it.
void mb_expect_dram_traffic(MbCase *c, size_t data_bytes) {
    const MbDevice *device = c->point->device;
    const Row *row = &c->measurement->row;
    if (mb_is_far_beyond_l2(device, data_bytes)) {
        double slack = 0.03 + (double)device->l2_bytes / (double)data_bytes;
        mb_expect_between(c, "DRAM traffic divided by the declared bytes",
                          (row->dram_read_bytes + row->dram_write_bytes) / c->work, 1 - slack,
                          mb_most_dram_bytes(c, (1 + slack) * c->work, MB_STREAMED) / c->work);
    }
}
