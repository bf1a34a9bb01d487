// What the driver's management library knows. Where it is missing or refuses, the answers are
// empty. monitor.c implements this with NVML; the tests link a fake instead.
#pragma once

#include "harness/results/rows.h"

#include <membench/experiment.h>

// Also moves this process to the CPUs nearest the GPU, so that host buffers are local to it.
bool monitor_open(const MbDevice *device, Problem *problem);

// Why the clock is being held down, as a constant for a row's `throttle`, or NULL.
const char *monitor_throttle_reason(void);

// Fills in `pcie_generation` and `pcie_width`.
void monitor_describe_link(Row *row);

// Fills in those of STATUS_COLUMNS that it knows, but for the `_before` ones and `other_processes`.
void monitor_describe_status(Row *row);

// As "580.65.06", or "".
ShortText monitor_driver_version(void);

// Compute processes on the GPU, this one included. Negative if unknown.
int monitor_process_count(void);
