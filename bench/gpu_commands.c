#include "bench/gpu_commands.h"

#include <stdio.h>
#include <string.h>

const Command gpu_commands[] = {
    {"run", "measure a GPU (the default)", run_command},
    {"list", "show the experiments, with their questions, variants and axes", list_command},
    {"doctor", "show what this machine allows, and a remedy for each obstacle", doctor_command},
    {NULL, NULL, NULL},
};

bool has_no_arguments(int argc, char **argv, const char *usage, ExitStatus *status,
                      Problem *problem) {
    if (argc == 1) {
        return true;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        fputs(usage, stdout);
        *status = EXIT_DONE;
        return false;
    }
    *status = EXIT_USAGE;
    return problem_set(problem, "%s takes no arguments, but was given '%s'", argv[0], argv[1]);
}
