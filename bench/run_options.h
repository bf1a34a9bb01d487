// The command line of a measuring run.
#pragma once

#include "harness/measure/ledger.h"
#include "harness/measure/selection.h"

typedef struct {
    Selection selection;
    Settings settings;
    const char *out;   // a file, a folder or "-"
    const char *label; // NULL: the GPU's short name
    bool anonymous;
    bool wants_help;
    const char *table_path, *queries_path;
    unsigned column; // of those files, from 1; 0 if they have only one
} RunOptions;

extern const char run_usage[];

// Checks all that needs no knowledge of the experiments. Free the selection either way.
bool run_options_parse(RunOptions *options, int argc, char **argv, Problem *problem);
