// What stands in for the GPU commands in a build with -Dcuda=disabled.
#include "bench/command.h"
#include "harness/suite/descriptor.h"

#include <stdio.h>
#include <string.h>

ExitStatus run_command(int argc, char **argv, Problem *problem) {
    if (argc > 1 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
        puts(
            "This bench was built without CUDA: run, health, list and doctor need -Dcuda=enabled.");
        return EXIT_DONE;
    }
    problem_set(
        problem,
        "this bench was built without CUDA, so it has only report, compare, check "
        "and map FILE. To measure, run `meson configure build -Dcuda=enabled` and build again");
    return EXIT_NO_GPU;
}

ExitStatus list_command(int argc, char **argv, Problem *problem) {
    return run_command(argc, argv, problem);
}

ExitStatus doctor_command(int argc, char **argv, Problem *problem) {
    return run_command(argc, argv, problem);
}

ExitStatus health_command(int argc, char **argv, Problem *problem) {
    return run_command(argc, argv, problem);
}

ExitStatus measure_map(int argc, char **argv, FILE *rows, Problem *problem) {
    (void)rows;
    return run_command(argc, argv, problem);
}

const MbExperiment *const *registered_experiments(void) {
    static const MbExperiment *const none[] = {NULL};
    return none;
}

bool check_experiments(Problem *problem) {
    (void)problem;
    return true;
}
