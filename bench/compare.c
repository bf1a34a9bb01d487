#include "bench/result_commands.h"
#include "harness/results/comparison.h"
#include "harness/results/ranking.h"
#include "harness/results/sweep.h"

static const char usage[] =
    "Usage: bench compare [OPTION]... FILE FILE...\n"
    "Holds each run in the files against the first.\n\n"
    "  --cases          also list every case\n"
    "  --csv            print every case as CSV, and nothing else\n"
    "  --threshold PCT  a smaller difference is a tie, as is one within the noise (default 2)\n";

enum { CASES = 256, CSV, THRESHOLD };

static const struct option options[] = {
    {"cases", no_argument, NULL, CASES},
    {"csv", no_argument, NULL, CSV},
    {"threshold", required_argument, NULL, THRESHOLD},
    {"help", no_argument, NULL, OPTION_HELP},
    {0},
};

static bool compare(const Comparison *comparison, bool every_case, bool as_csv, Problem *problem) {
    if (comparison->runs.count < 2) {
        return problem_set(problem, "compare needs two runs, and was given one");
    }
    if (!comparison_overlaps(comparison, problem)) {
        return false;
    }
    if (as_csv) {
        comparison_write_csv(stdout, comparison);
        return true;
    }
    comparison_print_summary(stdout, comparison);
    if (every_case) {
        comparison_print_cases(stdout, comparison);
    }
    return true;
}

ExitStatus compare_command(int argc, char **argv, Problem *problem) {
    bool every_case = false;
    bool as_csv = false;
    double tie_fraction = TIE_FRACTION;
    for (int option; (option = next_result_option(argc, argv, options, problem)) != OPTION_END;) {
        every_case |= option == CASES;
        as_csv |= option == CSV;
        if (option == OPTION_HELP) {
            fputs(usage, stdout);
            return EXIT_DONE;
        }
        if (option == OPTION_BAD ||
            (option == THRESHOLD && !parse_percent_option("--threshold", &tie_fraction, problem))) {
            return EXIT_USAGE;
        }
    }
    ResultSet set = {0};
    bool compared = load_operands(&set, argc, argv, problem) && sweeps_fit(set.rows, problem) &&
                    compare(&(Comparison){set.runs, tie_fraction}, every_case, as_csv, problem);
    result_set_free(&set);
    return compared ? EXIT_DONE : EXIT_USAGE;
}
