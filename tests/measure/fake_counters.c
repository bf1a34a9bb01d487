// FAKE_OBSTACLE is the number of the CounterFault that keeps the counters shut. A session that asks
// for FAKE_REFUSED_METRIC fails.
#include "harness/core/device.h"
#include "harness/core/diagnostics.h"
#include "harness/support/text.h"
#include "tests/measure/fake.h"

#include <stdlib.h>

enum { PASSES = 2 };

static double count_of(const char *name) {
    bool counts_sectors = same_text(name, "l1_sectors") || same_text(name, "l2_sectors") ||
                          same_text(name, "fake__sectors.sum");
    return !*name                               ? NAN
           : same_text(name, "dram_read_bytes") ? fake.dram_bytes
           : same_text(name, "load_sectors")    ? fake.load_sectors
           : same_text(name, "load_requests")   ? fake.load_requests
           : counts_sectors                     ? fake.l2_sectors
                                                : 0;
}

static MbStatus count_launch(MbMeter *meter, Names names, const CountedLaunches *launches,
                             size_t index, double *values) {
    launches->prepare(launches->context, index);
    fake.is_counting = true;
    launches->launch(launches->context, index);
    fake.is_counting = false;
    launches->restore(launches->context, index);
    for (size_t i = 0; i < names.count; i++) {
        values[index * names.count + i] = count_of(names.items[i]);
    }
    return meter_wait(meter);
}

// The first session only shows that there are counters.
MbStatus profiler_collect(MbMeter *meter, Names names, const CountedLaunches *launches,
                          double *values) {
    static bool is_open;
    int fault = (int)fake_number("FAKE_OBSTACLE", -1);
    if (!is_open && meter->owns_device) {
        fake_event("open counters");
    } else {
        fake_event("session %zu", launches->count);
    }
    for (size_t i = 0; i < names.count; i++) {
        fault = same_text(names.items[i], text_or(getenv("FAKE_REFUSED_METRIC"), "-"))
                    ? COUNTERS_UNSUPPORTED
                    : fault;
    }
    if (fault >= 0) {
        explain_no_counters(&meter->problem, (CounterFault)fault, "error 42");
        return MB_NO_COUNTERS;
    }
    MbStatus status = MB_OK;
    for (size_t i = 0;
         status == MB_OK && (is_open || !meter->owns_device) && i < PASSES * launches->count; i++) {
        status = count_launch(meter, names, launches, i % launches->count, values);
    }
    is_open = true;
    return status;
}

void profiler_end(MbMeter *meter) {
    (void)meter;
}
