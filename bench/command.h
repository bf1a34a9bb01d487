// The sub-commands of `bench`, and the exit statuses that they share.
#pragma once

#include "harness/support/problem.h"

typedef enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1, // a case failed, a check did not pass, or output could not be written
    EXIT_USAGE = 2,  // bad usage or input
    EXIT_NO_GPU = 3, // no usable GPU, or no counters under --counters on
} ExitStatus;

typedef struct {
    const char *name;
    const char *summary; // one line, for `bench --help`
    // argv[0] is the command's name. main prints the problem, if one was set.
    ExitStatus (*run)(int argc, char **argv, Problem *problem);
} Command;

// Each table ends with an entry that has no name.
extern const Command gpu_commands[];    // the first runs when no command is named
extern const Command result_commands[]; // these read result files, and need no CUDA
