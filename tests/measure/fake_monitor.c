// FAKE_NO_NVML makes it refuse. FAKE_THROTTLE is a reason, and FAKE_PROCESSES a count.
#include "harness/measure/monitor.h"
#include "tests/measure/fake.h"

#include <stdlib.h>

static bool is_open;

bool monitor_open(const MbDevice *device, Problem *problem) {
    fake_event("monitor %s", device->uuid);
    is_open = !getenv("FAKE_NO_NVML");
    return is_open || problem_set(problem, "NVML refuses with error 4");
}

const char *monitor_throttle_reason(void) {
    return is_open ? getenv("FAKE_THROTTLE") : NULL;
}

void monitor_describe_link(Row *row) {
    if (is_open) {
        row->pcie_generation = 5;
        row->pcie_width = 16;
    }
}

int monitor_process_count(void) {
    return is_open ? (int)fake_number("FAKE_PROCESSES", 1) : -1;
}
