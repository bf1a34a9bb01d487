// FAKE_OBSTACLE is the number of the CounterFault that keeps the counters shut. A session that asks
// for FAKE_REFUSED_METRIC fails.
#include "harness/core/device.h"
#include "harness/core/diagnostics.h"
#include "harness/support/text.h"
#include "tests/measure/fake.h"

#include <stdlib.h>

enum { PASSES = 2 };

bool counters_open(Problem *problem) {
    fake_event("open counters");
    int fault = (int)fake_number("FAKE_OBSTACLE", -1);
    return fault < 0 || explain_no_counters(problem, (CounterFault)fault, "error 42");
}

static bool count_launch(const List *names, const CountedLaunches *launches, size_t index,
                         Problem *problem) {
    launches->prepare(launches->context, index);
    fake.is_counting = true;
    launches->launch(launches->context, index);
    fake.is_counting = false;
    launches->restore(launches->context, index);
    if (gpu_finish(problem) != GPU_FINE) {
        return false;
    }
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        double count = same_text(name, "dram_read_bytes") ? fake.dram_bytes
                       : has_item("l1_sectors l2_sectors fake__sectors.sum", " ", name)
                           ? fake.l2_sectors
                           : 0;
        launches->record(launches->context, index, name, count);
    }
    return true;
}

bool counters_collect(const List *names, const CountedLaunches *launches, Problem *problem) {
    fake_event("session %zu", launches->count);
    bool ok = !list_has(names, text_or(getenv("FAKE_REFUSED_METRIC"), "")) ||
              explain_no_counters(problem, COUNTERS_UNSUPPORTED, "error 43");
    for (size_t i = 0; ok && i < PASSES * launches->count; i++) {
        ok = count_launch(names, launches, i % launches->count, problem);
    }
    return ok;
}
