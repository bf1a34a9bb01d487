// `bench compare`: each run against the first.
#include "bench/command.h"
#include "harness/render/output.h"
#include "harness/results/meaning.h"
#include "harness/results/sweep.h"

#include <stdlib.h>

// Leaves each run with its chosen rows.
static bool choose(ResultSet *set, Choice *choice, Problem *problem) {
    bool ok = check_choice(choice, set->rows, problem);
    for (Rows *run = set->runs.at; ok && run < set->runs.at + set->runs.count; run++) {
        Rows chosen = chosen_rows(choice, *run);
        ok = chosen.count ||
             problem_set(problem, "%s has none of the chosen experiments", run->at[0]->label);
        *run = chosen;
    }
    return ok;
}

static ExitStatus compare(Options *options, Problem *problem) {
    ResultSet *set = load_files(options, problem);
    if (!set || !sweeps_fit(set->rows, problem) || !choose(set, &options->choice, problem)) {
        return EXIT_USAGE;
    }
    if (set->runs.count < 2) {
        problem_set(problem, "compare needs two runs, and was given one");
        return EXIT_USAGE;
    }
    Comparison *comparison = LASTING(Comparison);
    bool has_threshold = list_has(&options->given, "threshold");
    *comparison = (Comparison){set->runs, has_threshold ? options->threshold : TIE_FRACTION};
    if (!comparison_make(comparison, problem)) {
        return EXIT_USAGE;
    }
    if (options->as_csv) {
        comparison_write_csv(stdout, comparison);
        warn_of_unfinished(stderr, "", comparison->runs); // the CSV has no place for it
    } else if (options->as_json) {
        comparison_write_json(stdout, comparison, options->in_full);
    } else {
        comparison_print(stdout, comparison, options->in_full);
    }
    return EXIT_DONE;
}

static bool check_options(const Options *options, Problem *problem) {
    return !options->as_csv || !options->as_json ||
           problem_set(problem, "--csv and --json both take standard output: choose one");
}

const Command compare_command = {
    .bit = COMPARE,
    .usage = "Usage: bench compare [OPTION]... FILE FILE...\n"
             "Compares each run in the files with the first.\n",
    .takes_files = true,
    .check = check_options,
    .run = compare,
};
