// The sub-commands of `bench`, and the exit statuses that they share.
#pragma once

#include "harness/support/text.h"

#include <stdio.h>

typedef enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1, // a case failed, a check did not pass, or output could not be written
    EXIT_USAGE = 2,  // bad usage or input
    EXIT_NO_GPU = 3, // no usable GPU, or no counters under --counters on
} ExitStatus;

// argv[0] is the command's name. The caller prints the problem, if one was set.
typedef ExitStatus Command(int argc, char **argv, Problem *problem);

// These need CUDA. A build without it has no_gpu_commands.c instead.
Command run_command, list_command, doctor_command, health_command;
// A run of just the cases that the map needs. It prints nothing, and copies its CSV to `rows`.
ExitStatus measure_map(int argc, char **argv, FILE *rows, Problem *problem);
// False if an experiment's descriptor is wrong.
bool check_experiments(Problem *problem);

// These read result files.
Command report_command, compare_command, check_command, map_command;
