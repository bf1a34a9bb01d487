// Takes the place of counters.c where the toolkit has no range profiler.
#include "harness/core/meter.h"

// NOLINTNEXTLINE(readability-non-const-parameter): the real one writes
MbStatus profiler_collect(MbMeter *meter, Names names, const CountedLaunches *launches,
                          double *values) {
    (void)names, (void)launches, (void)values;
    problem_set(&meter->problem,
                "this build has no counters, as its toolkit lacks CUPTI's range profiler. "
                "Build with CUDA 12.6.2 or later and its CUPTI (cuda-cupti-dev), or silence "
                "this with `--counters off`");
    return MB_NO_COUNTERS;
}

void profiler_end(MbMeter *meter) {
    (void)meter;
}
