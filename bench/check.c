#include "bench/options.h"
#include "harness/render/verdicts.h"
#include "harness/support/text.h"

#include <math.h>

static const char usage[] =
    "Usage: bench check [OPTION]... FILE...\n"
    "Gives each GPU a verdict: pass, FAIL (slow, a wrong answer or a narrow PCIe link) or\n"
    "incomplete. Exits 0 only if all pass.\n\n"
    "  --baseline FILE  a run of a good card of the same model; without it, each card is held\n"
    "                   against the median of at least three cards of its model\n"
    "  --expect N       fail if the files hold fewer than N cards\n"
    "  --tolerance PCT  how much slower a group of cases may be (default 5)\n"
    "  --json           print the verdicts as JSON\n";

enum { BASELINE = 256, EXPECT, TOLERANCE, JSON };

static const struct option options[] = {
    {"baseline", required_argument, NULL, BASELINE},   {"expect", required_argument, NULL, EXPECT},
    {"tolerance", required_argument, NULL, TOLERANCE}, {"json", no_argument, NULL, JSON},
    {"help", no_argument, NULL, OPTION_HELP},          {0},
};

static bool parse_expected_cards(size_t *cards, Problem *problem) {
    double count;
    if (!parse_count(optarg, &count) || count != floor(count) || count < 1 || count > MAX_RUNS) {
        return problem_set(problem, "--expect takes a number of cards from 1 to %d, not '%s'",
                           MAX_RUNS, optarg);
    }
    *cards = (size_t)count;
    return true;
}

ExitStatus check_command(int argc, char **argv, Problem *problem) {
    FleetRules rules = {.tolerance = 0.05};
    char *baseline_path = NULL;
    bool as_json = false;
    for (int option; (option = next_option(argc, argv, options, problem)) != OPTION_END;) {
        if (option == OPTION_HELP) {
            fputs(usage, stdout);
            return EXIT_DONE;
        }
        if (option == BASELINE && baseline_path) {
            problem_set(problem, "--baseline takes one file. Join several with cat");
            return EXIT_USAGE;
        }
        as_json |= option == JSON;
        baseline_path = option == BASELINE ? optarg : baseline_path;
        if (option == OPTION_BAD ||
            (option == EXPECT && !parse_expected_cards(&rules.expected_cards, problem)) ||
            (option == TOLERANCE &&
             !parse_percent_option("--tolerance", &rules.tolerance, problem))) {
            return EXIT_USAGE;
        }
    }
    ResultSet baseline = {0};
    ResultSet fleet = {.skips_unreadable = true}; // one bad file must not hide the bad cards
    ExitStatus status = EXIT_USAGE;
    if (result_set_load(&baseline, &baseline_path, baseline_path != NULL, stderr, problem) &&
        load_operands(&fleet, argc, argv, problem)) {
        rules.baseline = baseline.rows;
        Fleet judged = fleet_judge(&fleet, &rules);
        (as_json ? verdicts_write_json : verdicts_print)(stdout, &judged);
        bool all_pass = !judged.missing_cards && judged.verdicts[VERDICT_PASS] == judged.run_count;
        fleet_free(&judged);
        status = fleet.unreadable_count ? EXIT_USAGE : all_pass ? EXIT_DONE : EXIT_FAILED;
    }
    result_set_free(&fleet);
    result_set_free(&baseline);
    return status;
}
