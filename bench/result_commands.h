// The commands that read result files, and what their option parsing shares.
#pragma once

#include "bench/command.h"
#include "harness/results/result_set.h"

#include <getopt.h>

ExitStatus report_command(int argc, char **argv, Problem *problem);
ExitStatus compare_command(int argc, char **argv, Problem *problem);
ExitStatus check_command(int argc, char **argv, Problem *problem);

enum { OPTION_END = -1, OPTION_BAD = '?', OPTION_HELP = 'h' };

// getopt_long, with a problem set in place of its messages whenever it returns OPTION_BAD.
int next_result_option(int argc, char **argv, const struct option *options, Problem *problem);

// Reads the current option's argument, such as 5 or 5%, as a share of 1.
bool parse_percent_option(const char *name, double *fraction, Problem *problem);

// Loads the files that follow the options. Free the set whatever this returns.
bool load_operands(ResultSet *set, int argc, char **argv, Problem *problem);
