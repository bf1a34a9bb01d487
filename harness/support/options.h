// What all commands say about an option that getopt_long refused.
#pragma once

#include "harness/support/problem.h"

#include <getopt.h>

// `typed` is as on the command line, with its dashes and any =VALUE. Always false.
bool refuse_option(const char *typed, const struct option *options, Problem *problem);
