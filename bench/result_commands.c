#include "bench/result_commands.h"

#include "harness/support/options.h"

#include <stdlib.h>
#include <string.h>

const Command result_commands[] = {
    {"report", "draw charts and a page from result files", report_command},
    {"compare", "hold result files against the first", compare_command},
    {"check", "give a verdict for each GPU of a fleet", check_command},
    {NULL, NULL, NULL},
};

int next_result_option(int argc, char **argv, const struct option *options, Problem *problem) {
    int option = getopt_long(argc, argv, ":h", options, NULL);
    if (option == ':') {
        problem_set(problem, "%s needs a value", argv[optind - 1]);
        return OPTION_BAD;
    }
    if (option == OPTION_BAD) {
        const char letter[] = {'-', (char)optopt, '\0'};
        bool is_long = strncmp(argv[optind - 1], "--", 2) == 0;
        refuse_option(is_long ? argv[optind - 1] : letter, options, problem);
    }
    return option;
}

bool parse_percent_option(const char *name, double *fraction, Problem *problem) {
    char *end;
    *fraction = strtod(optarg, &end) / 100;
    bool valid = end > optarg && !end[*end == '%'] && *fraction >= 0 && *fraction < 1;
    return valid || problem_set(problem, "%s takes a percentage from 0 to under 100, not '%s'",
                                name, optarg);
}

bool load_operands(ResultSet *set, int argc, char **argv, Problem *problem) {
    if (optind == argc) {
        return problem_set(problem, "no result file given. See `bench %s --help`", argv[0]);
    }
    return result_set_load(set, argv + optind, (size_t)(argc - optind), stderr, problem);
}
