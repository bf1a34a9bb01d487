// What stands in for the GPU commands in a build with -Dcuda=disabled.
#include "bench/command.h"

#include <stddef.h>
#include <string.h>

static ExitStatus explain_build(int argc, char **argv, Problem *problem) {
    if (argc > 1 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
        return EXIT_DONE;
    }
    problem_set(problem, "this bench was built without CUDA, so it has only report, compare and "
                         "check. To measure, build with `meson setup build -Dcuda=enabled`");
    return EXIT_NO_GPU;
}

const Command gpu_commands[] = {
    {"run", "not in this build: needs -Dcuda=enabled", explain_build},
    {"list", "not in this build", explain_build},
    {"doctor", "not in this build", explain_build},
    {NULL, NULL, NULL},
};
