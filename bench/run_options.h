// The command line of a measuring run.
#pragma once

#include "harness/suite/measurement.h"
#include "harness/suite/plan.h"

#include <stdio.h>

typedef struct {
    Selection selection;
    Settings settings;
    const char *out;   // a file, a folder or "-"
    const char *label; // NULL: the GPU's short name
    bool anonymous;
    bool wants_help;
    bool as_json;          // for health
    size_t expected_cards; // likewise
    Inputs inputs;
    FILE *copy; // if set, it gets the CSV too, and no tables are printed
} RunOptions;

void run_options_print_usage(FILE *out);

// False if an experiment's file input has the name of an option.
bool check_input_names(Problem *problem);

// Checks all that does not depend on the selected experiments. Free the options either way.
bool run_options_parse(RunOptions *options, int argc, char **argv, Problem *problem);
bool health_options_parse(RunOptions *options, int argc, char **argv, Problem *problem);
void run_options_free(RunOptions *options);
