#include "harness/suite/point.h"

#include "harness/core/device.h"
#include "harness/suite/case.h"
#include "harness/suite/descriptor.h"
#include "harness/support/memory.h"

#include <stdio.h>
#include <stdlib.h>

// Keeps a run from crowding out others on a shared card.
static size_t full_bytes(const MbDevice *device) {
    return device->memory_bytes > 32 * MB_GIB ? device->memory_bytes / 4 : 8 * MB_GIB;
}

enum {
    FULL_CASES = 256,   // each takes host memory in the profiler
    SPARE_COUNTERS = 2, // so many besides the usual ones mostly fit into their passes
    // About three further counters take a pass, and a session costs as much as a pass of 130 cases.
    CASE_COUNTERS_PER_SESSION = 400,
};

void batch_add(Batch *batch, ActivePoint *point) {
    batch->points[batch->count++] = point;
}

// The caller frees them.
static Subject *find_open_cases(const Batch *batch, size_t *count) {
    Subject *open = NULL;
    *count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        FOR_EACH_CASE(c, batch->points[i]) {
            if (case_is_open(c)) {
                open = grow_by_one(open, *count, sizeof *open);
                open[(*count)++] = subject_of(c);
            }
        }
    }
    return open;
}

static size_t count_open_cases(const Batch *batch) {
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        FOR_EACH_CASE(c, batch->points[i]) {
            count += case_is_open(c);
        }
    }
    return count;
}

bool batch_is_full(const Batch *batch) {
    size_t bytes = 0;
    for (size_t i = 0; i < batch->count; i++) {
        bytes += batch->points[i]->data.allocations.needed_bytes;
    }
    return batch->count == MAX_BATCH_POINTS || count_open_cases(batch) >= FULL_CASES ||
           (batch->count && bytes >= full_bytes(batch->points[0]->data.device));
}

// Adds those that its experiments ask for.
static void add_counters(List *names, const Batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        list_add_split(names, batch->points[i]->data.experiment->counters, ", ");
    }
}

bool batch_is_worth_counting(const Batch *batch, const MbExperiment *next) {
    List asked = list_split(next->counters, ", "), distinct = {0};
    add_counters(&asked, batch);
    for (size_t i = 0; i < asked.count; i++) {
        list_add_once(&distinct, asked.items[i]);
    }
    size_t further = distinct.count > SPARE_COUNTERS ? distinct.count - SPARE_COUNTERS : 0;
    list_free(&distinct);
    list_free(&asked);
    return further * count_open_cases(batch) >= CASE_COUNTERS_PER_SESSION;
}

static void flush_l2(void *unused, MbStream stream) {
    (void)unused, (void)stream;
    meter_flush_l2(gpu_meter());
}

// Some refusals come only once counters are really collected, so this collects some.
bool counters_open(Problem *problem) {
    double sectors;
    bool is_refused = false;
    const Subject flush = {{flush_l2, .caches = MB_CACHES_COLD}};
    Names names = {(const char *[]){"l2_sectors"}, 1};
    return count_subjects(gpu_meter(), &flush, 1, names, &is_refused, &sectors) == MB_OK ||
           problem_set(problem, "%s", mb_error(gpu_meter()));
}

// A column may be missing because the chip lacks the hardware, but a metric may be misspelt. It is
// asked for again all the same: a ratio is also NaN where a launch has none of what it divides by.
static void note_if_missing(Batch *batch, const char *name, bool is_refused, double value) {
    if (is_refused) {
        fprintf(stderr, "bench: %s is left out: CUPTI refuses it beside the others\n", name);
        list_add_once(&batch->left_out, name);
    } else if (isnan(value) && strstr(name, "__") && !list_has(&batch->warned_of, name)) {
        fprintf(stderr,
                "bench: %s has no value: this GPU has no such metric, or it divides by zero. `ncu "
                "--query-metrics` lists them\n",
                name);
        list_add_once(&batch->warned_of, name);
    }
}

// Only what its experiment asked for, so that a row does not depend on the others in its batch.
static void record_counters(MbCase *c, const List *names, const double *values) {
    for (size_t i = 0; i < names->count; i++) {
        if (experiment_counts(c->point->experiment, names->items[i])) {
            measurement_set_figure(c->measurement, names->items[i], values[i]);
        }
    }
    if (c->point->experiment->expect && case_is_open(c)) {
        c->point->experiment->expect(c);
    }
}

// Those that are asked for, and not known to be left out. The caller frees them.
static List list_counters(const Batch *batch) {
    List asked = list_split(USUAL_COUNTERS, ","), names = {0};
    add_counters(&asked, batch);
    for (size_t i = 0; i < asked.count; i++) {
        if (!list_has(&batch->left_out, asked.items[i])) {
            list_add_once(&names, asked.items[i]);
        }
    }
    list_free(&asked);
    return names;
}

bool batch_count(Batch *batch, Problem *problem) {
    size_t count;
    Subject *open = find_open_cases(batch, &count);
    List names = list_counters(batch);
    bool *is_refused = allocate_zeroed(names.count, sizeof *is_refused);
    double *values = allocate_zeroed(count * names.count, sizeof *values);
    bool counted = !count ||
                   count_subjects(gpu_meter(), open, count, (Names){names.items, names.count},
                                  is_refused, values) == MB_OK ||
                   problem_set(problem, "%s", mb_error(gpu_meter()));
    counted = counted && gpu_finish(problem) == GPU_FINE;
    for (size_t i = 0; counted && count && i < names.count; i++) {
        double any = NAN;
        for (size_t j = 0; j < count; j++) {
            any = fmax(any, values[j * names.count + i]);
        }
        note_if_missing(batch, names.items[i], is_refused[i], any);
    }
    for (size_t i = 0; counted && i < count; i++) {
        record_counters(open[i].launch.user, &names, &values[i * names.count]);
    }
    free(values);
    free(is_refused);
    list_free(&names);
    free(open);
    return counted;
}

void batch_finish(Batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        FOR_EACH_CASE(c, batch->points[i]) {
            if (case_is_open(c)) {
                attribute_level(c);
                c->measurement->stage = STAGE_FINISHED;
            }
        }
    }
    while (batch->count) {
        active_point_free(batch->points[--batch->count]);
    }
}
