// FAKE_OBSTACLE is the number of the CounterObstacle that keeps the counters shut.
#include "harness/measure/counters.h"
#include "harness/measure/obstacles.h"
#include "tests/measure/fake.h"

#include <math.h>

enum { PASSES = 2 };

bool counters_open(Problem *problem) {
    fake_event("open counters");
    int obstacle = (int)fake_number("FAKE_OBSTACLE", -1);
    return obstacle < 0 || explain_no_counters(problem, (CounterObstacle)obstacle, "error 42");
}

static bool count_launch(const List *extra_columns, const CountedLaunches *launches, size_t index,
                         Problem *problem) {
    launches->prepare(launches->context, index);
    fake.is_counting = true;
    launches->launch(launches->context, index);
    fake.is_counting = false;
    if (gpu_finish(problem) != GPU_FINE) {
        return false;
    }
    Row *row = launches->rows[index];
    row->dram_read_bytes = fake.counts.dram_read_bytes;
    row->dram_write_bytes = row->l1_hit_pct = row->l2_hit_pct = 0;
    row->l1_sectors = row->l2_sectors = fake.counts.l2_sectors;
    row->texture_sectors = list_has(extra_columns, "texture_sectors") ? 0 : NAN;
    return true;
}

bool counters_collect(const List *extra_columns, const CountedLaunches *launches,
                      Problem *problem) {
    fake_event("session %zu", launches->count);
    bool ok = true;
    for (size_t i = 0; ok && i < PASSES * launches->count; i++) {
        ok = count_launch(extra_columns, launches, i % launches->count, problem);
    }
    return ok;
}
