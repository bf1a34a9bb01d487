// What the commands' option parsing shares.
#pragma once

#include "bench/command.h"
#include "harness/results/result_set.h"
#include "harness/results/rows.h"

#include <getopt.h>

enum {
    OPTION_END = -1,
    OPTION_BAD = '?',
    OPTION_HELP = 'h',
    OPTION_SUITE = 's',
    OPTION_EXPERIMENT = 'e'
};

// `typed` is as on the command line, with its dashes and any =VALUE. Always false.
bool refuse_option(const char *typed, const struct option *options, Problem *problem);

// For a command that takes only --json: true if it should go on. Else it has printed `usage` for
// --help or set the problem, and `status` is the one to return.
bool parse_json_option(int argc, char **argv, const char *usage, bool *as_json, ExitStatus *status,
                       Problem *problem);

// getopt_long, with a problem set in place of its messages whenever it returns OPTION_BAD.
int next_option(int argc, char **argv, const struct option *options, Problem *problem);

// Reads the current option's argument, such as 5 or 5%, as a share of 1.
bool parse_percent_option(const char *name, double *fraction, Problem *problem);

// Adds the current option's argument, if the option is --suite or --experiment.
void parse_choice_option(int option, Choice *choice);

// Whether any file follows the options.
bool check_operands(int argc, char **argv, Problem *problem);

// Loads the files that follow the options. Free the set whatever this returns.
bool load_operands(ResultSet *set, int argc, char **argv, Problem *problem);
