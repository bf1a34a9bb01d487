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

typedef struct {
    ActivePoint *point;
    MbCase *c;
} OpenCase;

void batch_add(Batch *batch, ActivePoint *point) {
    batch->points[batch->count++] = point;
}

// The caller frees them.
static OpenCase *find_open_cases(const Batch *batch, size_t *count) {
    OpenCase *open = NULL;
    *count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        FOR_EACH_CASE(c, batch->points[i]) {
            if (case_is_open(c)) {
                open = grow_by_one(open, *count, sizeof *open);
                open[(*count)++] = (OpenCase){batch->points[i], c};
            }
        }
    }
    return open;
}

static size_t count_open_cases(const Batch *batch) {
    size_t count;
    free(find_open_cases(batch, &count));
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

static void prepare_case(void *context, size_t index) {
    const OpenCase *open = context;
    active_case_forget_others(open[index].c);
    active_case_prepare(open[index].point, open[index].c);
}

static void launch_case(void *context, size_t index) {
    case_launch(((const OpenCase *)context)[index].c);
}

static void restore_case(void *context, size_t index) {
    case_restore(((const OpenCase *)context)[index].c);
}

// Only what its experiment asked for, so that a row does not depend on the others in its batch.
static void record_counter(void *context, size_t index, const char *name, double value) {
    MbCase *c = ((const OpenCase *)context)[index].c;
    if (experiment_counts(c->point->experiment, name)) {
        measurement_set_figure(c->measurement, name, value);
    }
}

static bool collect(const List *names, OpenCase *open, size_t count, Problem *problem) {
    CountedLaunches launches = {count,       open,           prepare_case,
                                launch_case, record_counter, restore_case};
    return counters_collect(names, &launches, problem) && gpu_finish(problem) == GPU_FINE;
}

// Those that are asked for, and have not been refused. The caller frees them.
static List list_counters(const Batch *batch) {
    List asked = list_split(USUAL_COUNTERS, ","), names = {0};
    add_counters(&asked, batch);
    for (size_t i = 0; i < asked.count; i++) {
        if (!list_has(&batch->refused, asked.items[i])) {
            list_add_once(&names, asked.items[i]);
        }
    }
    list_free(&asked);
    return names;
}

// A chip may list a metric that it cannot count beside the others, and CUPTI does not say which.
// So ever more of the names are tried, the usual ones first. False if none is to blame.
static bool drop_first_refused(Batch *batch, const List *names, OpenCase *open) {
    Problem unused;
    for (List tried = {names->items, 1}; tried.count <= names->count; tried.count++) {
        const char *last = tried.items[tried.count - 1];
        if (collect(&tried, open, 1, &unused)) {
            continue;
        }
        if (tried.count > 1) {
            fprintf(stderr, "bench: %s is left out: CUPTI refuses it beside the others\n", last);
            list_add_once(&batch->refused, last);
        }
        return tried.count > 1;
    }
    return false;
}

bool batch_count(Batch *batch, Problem *problem) {
    size_t count;
    OpenCase *open = find_open_cases(batch, &count);
    List names = list_counters(batch);
    bool counted = !count || collect(&names, open, count, problem);
    while (!counted && drop_first_refused(batch, &names, open)) {
        list_free(&names);
        names = list_counters(batch);
        counted = collect(&names, open, count, problem);
    }
    for (size_t i = 0; counted && i < count; i++) {
        if (open[i].c->point->experiment->expect && case_is_open(open[i].c)) {
            open[i].c->point->experiment->expect(open[i].c);
        }
    }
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
