// FAKE_NO_NVML makes it refuse. FAKE_THROTTLE is a reason, and FAKE_PROCESSES a count.
// FAKE_REPORT and FAKE_LATER_REPORT, as "temperature_c=90 remap_pending=1", change what it reports:
// from the start, and after the first reading. A figure of -1 is unknown.
// FAKE_PCIE_GENERATION and FAKE_PCIE_WIDTH give the link. An integrated GPU has a placeholder.
#include "harness/core/device.h"
#include "harness/suite/monitor.h"
#include "tests/measure/fake.h"

#include <math.h>
#include <stdlib.h>

static bool is_open, is_integrated;

bool monitor_open(const MbDevice *device, Problem *problem) {
    fake_event("monitor %s", device->uuid);
    is_integrated = device->is_integrated;
    is_open = !getenv("FAKE_NO_NVML");
    return is_open || problem_set(problem, "NVML refuses with error 4");
}

const char *monitor_throttle_reason(void) {
    return is_open ? getenv("FAKE_THROTTLE") : NULL;
}

void monitor_describe_link(Row *row) {
    if (is_open) {
        row->pcie_generation = fake_fault("FAKE_PCIE_GENERATION", is_integrated ? 1 : 5);
        row->pcie_width = fake_fault("FAKE_PCIE_WIDTH", is_integrated ? 1 : 16);
    }
}

static void apply_status(Row *row, const char *figures) {
    for (size_t i = 0; figures && i < status_column_count; i++) {
        double figure = find_named_number(figures, status_columns[i].name);
        if (!isnan(figure)) {
            row_set_number(row, &status_columns[i], figure < 0 ? NAN : figure);
        }
    }
}

void monitor_describe_status(Row *row) {
    static int readings;
    if (is_open) {
        apply_status(row, "ecc_corrected=0 ecc_uncorrected=0 remap_pending=0 remap_failed=0 "
                          "temperature_c=45 slowdown_temperature_c=89 power_limit_w=700 "
                          "default_power_limit_w=700 pcie_max_generation=5 pcie_max_width=16");
        apply_status(row, getenv("FAKE_REPORT"));
        apply_status(row, readings++ ? getenv("FAKE_LATER_REPORT") : NULL);
    }
}

ShortText monitor_driver_version(void) {
    static const ShortText known = {"580.10"}, unknown = {""};
    return is_open ? known : unknown;
}

int monitor_process_count(void) {
    return is_open ? (int)fake_number("FAKE_PROCESSES", 1) : -1;
}
