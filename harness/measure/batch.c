#include "harness/measure/batch.h"

#include "harness/measure/counters.h"
#include "harness/measure/gpu.h"
#include "harness/measure/level.h"

// Keeps a run from crowding out others on a shared card.
static const size_t FULL_BYTES = (size_t)8 << 30;

enum { MAX_BATCH_CASES = MAX_BATCH_POINTS * MAX_VARIANTS, WORTHWHILE_CASES = 24 };

typedef struct {
    LivePoint *live;
    size_t index;
} OpenCase;

void batch_add(Batch *batch, LivePoint *live) {
    batch->points[batch->count++] = live;
}

bool batch_is_full(const Batch *batch) {
    size_t bytes = 0;
    for (size_t i = 0; i < batch->count; i++) {
        bytes += batch->points[i]->holdings.needed_bytes;
    }
    return batch->count == MAX_BATCH_POINTS || bytes >= FULL_BYTES;
}

static size_t find_open_cases(const Batch *batch, OpenCase *open) {
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        for (size_t j = 0; j < batch->points[i]->planned->case_count; j++) {
            if (live_case_is_open(batch->points[i], j)) {
                open[count++] = (OpenCase){batch->points[i], j};
            }
        }
    }
    return count;
}

bool batch_is_worth_counting(const Batch *batch) {
    OpenCase open[MAX_BATCH_CASES];
    return find_open_cases(batch, open) >= WORTHWHILE_CASES;
}

static Case *case_of(OpenCase open) {
    return &open.live->cases[open.index];
}

static void prepare_open_case(void *context, size_t index) {
    const OpenCase *open = context;
    live_case_prepare(open[index].live, open[index].index);
}

static void launch_open_case(void *context, size_t index) {
    const OpenCase *open = context;
    open[index].live->experiment->launch(case_of(open[index]));
}

bool batch_count(Batch *batch, Problem *problem) {
    OpenCase open[MAX_BATCH_CASES];
    Row *rows[MAX_BATCH_CASES];
    size_t count = find_open_cases(batch, open);
    if (count == 0) {
        return true;
    }
    List extra_columns = {0};
    for (size_t i = 0; i < count; i++) {
        rows[i] = case_of(open[i])->row;
        list_add_split(&extra_columns, open[i].live->experiment->counters, ",");
    }
    CountedLaunches launches = {count, rows, open, prepare_open_case, launch_open_case};
    bool counted = counters_collect(&extra_columns, &launches, problem);
    list_free(&extra_columns);
    if (!counted || gpu_finish(problem) != GPU_FINE) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        open[i].live->experiment->expect(case_of(open[i]), rows[i]);
    }
    return true;
}

void batch_finish(Batch *batch) {
    OpenCase open[MAX_BATCH_CASES];
    size_t count = find_open_cases(batch, open);
    for (size_t i = 0; i < count; i++) {
        attribute_level(case_of(open[i]), open[i].live->experiment->unit);
        case_of(open[i])->measurement->stage = STAGE_FINISHED;
    }
    while (batch->count) {
        live_point_free(batch->points[--batch->count]);
    }
}
