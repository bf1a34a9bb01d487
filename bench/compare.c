#include "bench/options.h"
#include "harness/render/output.h"
#include "harness/results/meaning.h"
#include "harness/results/sweep.h"

#include <stdlib.h>

static const char usage[] =
    "Usage: bench compare [OPTION]... FILE FILE...\n"
    "Compares each run in the files with the first.\n\n"
    "  --cases            also list every case\n"
    "  --csv              print every case as CSV, and nothing else\n"
    "  --json             print the comparison as JSON\n"
    "  --threshold PCT    a smaller difference is a tie, as is one within the noise (default 2)\n"
    "  --suite A,B        compare only these suites\n"
    "  --experiment GLOB  compare only these experiments\n";

enum { CASES = 256, CSV, THRESHOLD, JSON };

static const struct option options[] = {
    {"cases", no_argument, NULL, CASES},
    {"csv", no_argument, NULL, CSV},
    {"threshold", required_argument, NULL, THRESHOLD},
    {"json", no_argument, NULL, JSON},
    {"suite", required_argument, NULL, OPTION_SUITE},
    {"experiment", required_argument, NULL, OPTION_EXPERIMENT},
    {"help", no_argument, NULL, OPTION_HELP},
    {0},
};

static bool compare(Comparison comparison, bool every_case, int form, Problem *problem) {
    if (comparison.runs.count < 2) {
        return problem_set(problem, "compare needs two runs, and was given one");
    }
    bool made = comparison_make(&comparison, problem);
    if (made && form == CSV) {
        comparison_write_csv(stdout, &comparison);
        warn_of_unfinished(stderr, "", comparison.runs); // the CSV has no place for it
    } else if (made) {
        (form == JSON ? comparison_write_json : comparison_print)(stdout, &comparison, every_case);
    }
    comparison_free(&comparison);
    return made;
}

// Leaves each run with its chosen rows.
static bool choose(ResultSet *set, const Choice *choice, Problem *problem) {
    bool ok = check_choice(choice, set->rows, problem);
    for (Rows *run = set->runs.at; ok && run < set->runs.at + set->runs.count; run++) {
        Rows chosen = chosen_rows(choice, *run);
        ok = chosen.count ||
             problem_set(problem, "%s has none of the chosen experiments", run->at[0]->label);
        free(run->at);
        *run = chosen;
    }
    return ok;
}

static ExitStatus parse_and_compare(int argc, char **argv, Choice *choice, Problem *problem) {
    bool every_case = false;
    int form = 0; // CSV, JSON, or text
    double tie_fraction = TIE_FRACTION;
    for (int option; (option = next_option(argc, argv, options, problem)) != OPTION_END;) {
        parse_choice_option(option, choice);
        every_case |= option == CASES;
        if (option == CSV || option == JSON) {
            if (form && form != option) {
                problem_set(problem, "--csv and --json both take standard output: choose one");
                return EXIT_USAGE;
            }
            form = option;
        }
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
                    choose(&set, choice, problem) &&
                    compare((Comparison){set.runs, tie_fraction}, every_case, form, problem);
    result_set_free(&set);
    return compared ? EXIT_DONE : EXIT_USAGE;
}

ExitStatus compare_command(int argc, char **argv, Problem *problem) {
    Choice choice = {0};
    ExitStatus status = parse_and_compare(argc, argv, &choice, problem);
    choice_free(&choice);
    return status;
}
