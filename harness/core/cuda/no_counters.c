// Takes the place of counters.c where the toolkit has no range profiler.
#include "harness/core/device.h"

bool counters_open(Problem *problem) {
    return problem_set(problem,
                       "this build has no counters, as its toolkit lacks CUPTI's range profiler. "
                       "Build with CUDA 12.6.2 or later and its CUPTI (cuda-cupti-dev), or silence "
                       "this with `--counters off`");
}

bool counters_collect(const List *names, const CountedLaunches *launches, Problem *problem) {
    (void)names;
    (void)launches;
    return counters_open(problem);
}
