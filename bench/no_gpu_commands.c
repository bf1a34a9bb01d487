// What stands in for the GPU commands in a build with -Dcuda=disabled.
#include "bench/command.h"

static const char usage[] =
    "This bench was built without CUDA: run, health, list and doctor need -Dcuda=enabled.\n";

static ExitStatus refuse(Options *options, Problem *problem) {
    (void)options;
    problem_set(
        problem,
        "this bench was built without CUDA, so it has only pattern, tile, report, compare, check "
        "and map FILE. To measure, run `meson configure build -Dcuda=enabled` and build "
        "again.\n" RECORDED_HINT);
    return EXIT_NO_GPU;
}

const Command run_command = {.usage = usage, .run = refuse};
const Command list_command = {.usage = usage, .run = refuse};
const Command doctor_command = {.usage = usage, .run = refuse};
const Command health_command = {.usage = usage, .run = refuse};

ExitStatus measure_map(Options *options, ResultSet *set, Problem *problem) {
    (void)set;
    return refuse(options, problem);
}

ExitStatus measure_patterns(Options *options, const Patterns *patterns, ResultSet *set,
                            Problem *problem) {
    (void)options, (void)patterns, (void)set;
    problem_set(problem, "this bench was built without CUDA");
    return EXIT_NO_GPU;
}

bool check_experiments(Problem *problem) {
    (void)problem;
    return true;
}
