#include "bench/check.h"

#include "bench/options.h"
#include "harness/render/output.h"
#include "harness/results/meaning.h"
#include "harness/support/files.h"
#include "harness/support/text.h"

#include <math.h>

static const char usage[] =
    "Usage: bench check [OPTION]... FILE...\n"
    "Gives each GPU a verdict: pass, FAIL (slow, a wrong answer or a narrow PCIe link) or\n"
    "incomplete. Exits 0 only if all pass.\n\n"
    "  --baseline FILE    a run of a good card of the same model; without it, each card is\n"
    "                     compared with the median of at least three cards of its model\n"
    "  --reference        needs no baseline or peers: a known model is compared with built-in\n"
    "                     figures, and any other with its hardware's limits\n"
    "  --expect N         fail if the files hold fewer than N cards\n"
    "  --tolerance PCT    how much slower a group of cases may be (default 5; 10 with "
    "--reference)\n"
    "  --suite A,B        judge only these suites\n"
    "  --experiment GLOB  judge only these experiments\n"
    "  --json             print the verdicts as JSON\n";

// The reference is another card, in another host, under another driver.
static const double REFERENCE_TOLERANCE = 0.1;

enum { BASELINE = 256, REFERENCE, EXPECT, TOLERANCE, JSON };

static const struct option options[] = {
    {"baseline", required_argument, NULL, BASELINE},
    {"reference", no_argument, NULL, REFERENCE},
    {"expect", required_argument, NULL, EXPECT},
    {"tolerance", required_argument, NULL, TOLERANCE},
    {"suite", required_argument, NULL, OPTION_SUITE},
    {"experiment", required_argument, NULL, OPTION_EXPERIMENT},
    {"json", no_argument, NULL, JSON},
    {"help", no_argument, NULL, OPTION_HELP},
    {0},
};

typedef struct {
    FleetRules rules;
    Choice choice;
    char *baseline_path;
    bool as_json, wants_help;
} CheckOptions;

static bool parse_expected_cards(size_t *cards, Problem *problem) {
    double count;
    if (!parse_count(optarg, &count) || count != floor(count) || count < 1 || count > MAX_RUNS) {
        return problem_set(problem, "--expect takes a number of cards from 1 to %d, not '%s'",
                           MAX_RUNS, optarg);
    }
    *cards = (size_t)count;
    return true;
}

static bool parse_options(CheckOptions *parsed, int argc, char **argv, Problem *problem) {
    FleetRules *rules = &parsed->rules;
    for (int option; !parsed->wants_help &&
                     (option = next_option(argc, argv, options, problem)) != OPTION_END;) {
        if (option == BASELINE && parsed->baseline_path) {
            return problem_set(problem, "--baseline takes one file. Join several with cat");
        }
        parsed->wants_help = option == OPTION_HELP;
        parsed->as_json |= option == JSON;
        parsed->baseline_path = option == BASELINE ? optarg : parsed->baseline_path;
        rules->is_reference |= option == REFERENCE;
        parse_choice_option(option, &parsed->choice);
        if (option == OPTION_BAD ||
            (option == EXPECT && !parse_expected_cards(&rules->expected_cards, problem)) ||
            (option == TOLERANCE &&
             !parse_percent_option("--tolerance", &rules->tolerance, problem))) {
            return false;
        }
    }
    if (isnan(rules->tolerance)) {
        rules->tolerance = rules->is_reference ? REFERENCE_TOLERANCE : 0.05;
    }
    return !rules->is_reference || !parsed->baseline_path ||
           problem_set(problem, "--reference and --baseline both say what to judge by: choose one");
}

static bool load_baseline(ResultSet *baseline, const CheckOptions *parsed, Problem *problem) {
    const char *reference = find_asset("reference.csv");
    return parsed->rules.is_reference
               ? result_set_add(baseline, "the reference", reference, strlen(reference), stderr,
                                problem)
               : result_set_load(baseline, &parsed->baseline_path, parsed->baseline_path != NULL,
                                 stderr, problem);
}

static ExitStatus print_verdicts(const PackedRuns *runs, Rows baseline, CheckOptions *parsed) {
    parsed->rules.baseline = baseline;
    Fleet fleet = fleet_judge(runs, &parsed->rules);
    (parsed->as_json ? verdicts_write_json : verdicts_print)(stdout, &fleet);
    bool all_pass = !fleet.missing_cards && fleet.verdicts[VERDICT_PASS] == fleet.run_count;
    fleet_free(&fleet);
    return runs->unreadable_count ? EXIT_USAGE : all_pass ? EXIT_DONE : EXIT_FAILED;
}

ExitStatus check_against_reference(const PackedRuns *runs, size_t expected_cards, bool as_json,
                                   Problem *problem) {
    CheckOptions parsed = {.rules = {.is_reference = true,
                                     .expected_cards = expected_cards,
                                     .tolerance = REFERENCE_TOLERANCE},
                           .as_json = as_json};
    ResultSet reference = {0};
    ExitStatus status = load_baseline(&reference, &parsed, problem)
                            ? print_verdicts(runs, reference.rows, &parsed)
                            : EXIT_FAILED;
    result_set_free(&reference);
    return status;
}

static ExitStatus check(CheckOptions *parsed, char **paths, size_t path_count, Problem *problem) {
    ResultSet baseline = {0};
    PackedRuns runs = {.choice = parsed->choice};
    ExitStatus status = EXIT_USAGE;
    if (load_baseline(&baseline, parsed, problem) &&
        packed_runs_load(&runs, paths, path_count, stderr, problem)) {
        mark_extents(baseline.runs);
        warn_of_unfinished(stderr, "the baseline ", baseline.runs);
        status = print_verdicts(&runs, baseline.rows, parsed);
    }
    packed_runs_free(&runs);
    result_set_free(&baseline);
    return status;
}

ExitStatus check_command(int argc, char **argv, Problem *problem) {
    CheckOptions parsed = {.rules.tolerance = NAN};
    ExitStatus status = parse_options(&parsed, argc, argv, problem) ? EXIT_DONE : EXIT_USAGE;
    if (status == EXIT_DONE && parsed.wants_help) {
        fputs(usage, stdout);
    } else if (status == EXIT_DONE) {
        status = check_operands(argc, argv, problem)
                     ? check(&parsed, argv + optind, (size_t)(argc - optind), problem)
                     : EXIT_USAGE;
    }
    choice_free(&parsed.choice);
    return status;
}
