// What to tell someone whose machine cannot run the benchmarks: the cause, and what fixes it.
// Each explain_ function returns false.
#pragma once

#include "harness/support/text.h"

bool is_under_wsl(void);

// Versions are as CUDA counts them, and the driver's is 0 if there is none.
bool explain_no_gpu(Problem *problem, int driver_version, int toolkit_version,
                    const char *cuda_error);

bool explain_no_code(Problem *problem, const char *name, int sm_version, int toolkit_version);

typedef enum {
    COUNTERS_NOT_INSTALLED,
    COUNTERS_FORBIDDEN,
    COUNTERS_HELD,
    COUNTERS_UNSUPPORTED,
    COUNTERS_BROKEN,
} CounterFault;

bool explain_no_counters(Problem *problem, CounterFault fault, const char *detail);
