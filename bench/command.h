// The commands of `bench`, and what they share.
#pragma once

#include "bench/options.h"
#include "harness/pattern/pattern.h"
#include "harness/results/result_set.h"
#include "harness/support/memory.h"

typedef enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1, // a case failed, a check did not pass, or output could not be written
    EXIT_USAGE = 2,  // bad usage or input
    EXIT_NO_GPU = 3, // no usable GPU, or no counters under --counters on
} ExitStatus;

typedef struct {
    CommandBit bit; // 0 if this build lacks the command, whose options are then not read
    const char *usage, *epilogue; // --help prints the options between them
    bool takes_files;
    // Optional. Refuses options that do not go together.
    bool (*check)(const Options *options, Problem *problem);
    // The caller prints the problem, if one was set.
    ExitStatus (*run)(Options *options, Problem *problem);
} Command;

#define RECORDED_HINT                                                                              \
    "`bench report` gives the answers that were recorded on other GPUs, and needs none."

// These read result files.
extern const Command report_command, compare_command, check_command, map_command;

// These measure if they can.
extern const Command pattern_command, tile_command;

// These need CUDA. A build without it has no_gpu_commands.c instead.
extern const Command run_command, list_command, doctor_command, health_command;
// A run of just the cases that the map needs. It prints no tables, and adds its rows to `set`.
ExitStatus measure_map(Options *options, ResultSet *set, Problem *problem);
// Likewise for patterns that have different names.
ExitStatus measure_patterns(Options *options, const Patterns *patterns, ResultSet *set,
                            Problem *problem);
// False if an experiment's descriptor is wrong.
bool check_experiments(Problem *problem);

// Prints the verdicts of `bench check --reference` on the runs, and returns its exit status.
ExitStatus check_against_reference(const ResultSet *set, Options *options, Problem *problem);

// A zeroed object that lasts until the program ends. It stays reachable, so neither it nor what it
// owns needs freeing, and a leak checker still finds all else.
#define LASTING(Type) ((Type *)pool_zeroed(1, sizeof(Type)))

bool check_files_given(const Options *options, Problem *problem);

// The runs that are built in, as a lasting set, or NULL.
ResultSet *load_recorded(Problem *problem);

// The files among the arguments as a lasting set, or NULL.
ResultSet *load_files(const Options *options, Problem *problem);
