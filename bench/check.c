// `bench check`: a verdict for each GPU of a fleet.
#include "bench/command.h"
#include "harness/render/output.h"
#include "harness/results/meaning.h"
#include "harness/support/files.h"

// The reference is another card, in another host, under another driver.
static const double USUAL_TOLERANCE = 0.05, REFERENCE_TOLERANCE = 0.1;

// A lasting set, which is empty if the cards are judged by their peers. NULL if it cannot be read.
static ResultSet *load_baseline(const Options *options, Problem *problem) {
    ResultSet *set = LASTING(ResultSet);
    const char *reference = find_asset("reference.csv");
    bool loaded =
        options->by_reference
            ? result_set_add(set, "the reference", reference, strlen(reference), stderr, problem)
            : result_set_load(set, (char *const *)&options->baseline, options->baseline != NULL,
                              stderr, problem);
    return loaded ? set : NULL;
}

static ExitStatus print_verdicts(const PackedRuns *runs, Rows baseline, const Options *options) {
    FleetRules rules = {baseline, options->by_reference, options->expected_cards,
                        options->tolerance};
    if (!list_has(&options->given, "tolerance")) {
        rules.tolerance = options->by_reference ? REFERENCE_TOLERANCE : USUAL_TOLERANCE;
    }
    Fleet *fleet = LASTING(Fleet);
    *fleet = fleet_judge(runs, &rules);
    (options->as_json ? verdicts_write_json : verdicts_print)(stdout, fleet);
    bool all_pass = !fleet->missing_cards && fleet->verdicts[VERDICT_PASS] == fleet->run_count;
    return runs->unreadable_count ? EXIT_USAGE : all_pass ? EXIT_DONE : EXIT_FAILED;
}

ExitStatus check_against_reference(const ResultSet *set, Options *options, Problem *problem) {
    options->by_reference = true;
    PackedRuns *runs = LASTING(PackedRuns);
    const ResultSet *reference = load_baseline(options, problem);
    return reference && packed_runs_add(runs, set, problem)
               ? print_verdicts(runs, reference->rows, options)
               : EXIT_FAILED;
}

static ExitStatus judge_files(Options *options, Problem *problem) {
    PackedRuns *runs = LASTING(PackedRuns);
    runs->choice = options->choice;
    const ResultSet *baseline = load_baseline(options, problem);
    if (!baseline ||
        !packed_runs_load(runs, options->files, options->file_count, stderr, problem)) {
        return EXIT_USAGE;
    }
    mark_extents(baseline->runs);
    warn_of_unfinished(stderr, "the baseline ", baseline->runs);
    return print_verdicts(runs, baseline->rows, options);
}

static bool check_options(const Options *options, Problem *problem) {
    if (options->by_reference && options->baseline) {
        return problem_set(problem,
                           "--reference and --baseline both say what to judge by: choose one");
    }
    return check_files_given(options, problem);
}

const Command check_command = {
    .bit = CHECK,
    .usage =
        "Usage: bench check [OPTION]... FILE...\n"
        "Gives each GPU a verdict: pass, FAIL (slow, a wrong answer or a narrow PCIe link) or\n"
        "incomplete. Exits 0 only if all pass. Without --baseline or --reference, each card\n"
        "is compared with the median of at least three cards of its model.\n",
    .takes_files = true,
    .check = check_options,
    .run = judge_files,
};
