// `bench health`: a short run on all cards at once, judged as `bench check --reference` judges.
#include "bench/check.h"
#include "bench/run_options.h"
#include "harness/results/csv.h"
#include "harness/suite/descriptor.h"
#include "harness/suite/recorder.h"
#include "harness/suite/supervisor.h"
#include "harness/support/memory.h"

#include <stdlib.h>

static const char usage[] =
    "Usage: bench health [OPTION]...\n"
    "Tests all GPUs at once, in a few seconds, and gives each a verdict: pass, FAIL or "
    "incomplete.\n"
    "It takes all the free memory of an idle card. A card that others use cannot pass.\n\n"
    "  --device N|UUID|all     which GPU (default all)\n"
    "  --expect N              fail if there are fewer than N cards\n"
    "  --json                  print the verdicts as JSON\n"
    "  --out FILE|DIR/         where the CSV goes (default: a new file for each card in results/)\n"
    "  --timeout SECONDS       fail a card that makes no progress for this long (default 5)\n"
    "  --label TEXT, --anonymous, --seed N\n"
    "                          as in `bench --help`\n\n"
    "Exit status: 0 all pass; 1 some do not, or output could not be written; 2 bad usage;\n"
    "3 no usable GPU.\n";

// Opening many cards at once, and freeing all their memory, keeps the driver busy for a while.
static const double DRIVER_TIMEOUTS = 4;

typedef struct {
    ResultFile file;
    bool is_broken;
    FILE *copy; // gets the rows too
} Output;

static void write_card(Output *output, const Card *card, const Plan *plan,
                       const RunOptions *options, bool is_alone, Problem *problem) {
    const SharedState *shared = card->process.shared;
    RunIdentity identity;
    identity_begin(&identity, shared, options->label, card->settings.seed, options->anonymous);
    Phrase numbered = phrase("%s #%s", identity.label, card->index.text);
    identity.label = is_alone ? identity.label : numbered.text;
    for (size_t i = 0; i < plan->case_count; i++) {
        identity.health_rows += measurement_has_row(&shared->measurements[i]);
    }
    for (const PlannedPoint *at = plan->points; at < plan->points + plan->point_count; at++) {
        for (size_t i = 0; i < at->case_count; i++) {
            const Measurement *measurement = &shared->measurements[at->first_case + i];
            if (measurement_has_row(measurement)) {
                Row row = measurement->row;
                identity_stamp(&identity, at, at->variants[i], &row);
                row.planned_rows = row.health_rows;
                csv_write_row(output->copy, &row);
                output->is_broken =
                    output->is_broken || !result_file_append(&output->file, &row, problem);
            }
        }
    }
    list_free(&identity.texts);
}

// A folder gets a file for each card. False if one could not be written; `copy` is whole even then.
static bool write_rows(FILE *copy, const NodeRun *node, const Plan *plan, const RunOptions *options,
                       Problem *problem) {
    const char *destination = text_or(options->out, "results/");
    Output output = {.file.destination = destination, .copy = copy};
    csv_write_header(copy);
    for (size_t i = 0; i < node->count; i++) {
        write_card(&output, node->cards[i], plan, options, node->count == 1, problem);
        if (i + 1 == node->count || is_result_folder(destination)) {
            if (output.file.path && !output.is_broken) {
                fprintf(stderr, "Wrote %s\n", output.file.path);
            }
            output.is_broken |= !result_file_close(&output.file, problem);
            output.file = (ResultFile){destination};
        }
    }
    return !output.is_broken;
}

// The rows pass through CSV, so that the saved files later give the same verdicts.
static ExitStatus judge(const NodeRun *node, const Plan *plan, const RunOptions *options,
                        Problem *problem) {
    char *csv;
    size_t bytes;
    FILE *copy = must_have(open_memstream(&csv, &bytes));
    bool is_saved = write_rows(copy, node, plan, options, problem);
    fclose(copy);
    ResultSet set = {0};
    PackedRuns runs = {0};
    ExitStatus status =
        result_set_add(&set, "the run", csv, bytes, stderr, problem) &&
                packed_runs_add(&runs, &set, problem)
            ? check_against_reference(&runs, options->expected_cards, options->as_json, problem)
            : EXIT_FAILED;
    packed_runs_free(&runs);
    result_set_free(&set);
    free(csv);
    return is_saved ? status : EXIT_FAILED;
}

static ExitStatus measure_and_judge(const Plan *plan, const RunOptions *options, Problem *problem) {
    Settings settings = options->settings;
    settings.driver_seconds = DRIVER_TIMEOUTS * settings.stall_seconds;
    NodeRun node;
    bool is_found = node_measure(&node, plan, &settings, problem), any_usable = false;
    for (size_t i = 0; i < node.count; i++) {
        const SharedState *shared = node.cards[i]->process.shared;
        any_usable |= shared->has_started || shared->is_taken;
    }
    ExitStatus status = is_found ? judge(&node, plan, options, problem) : EXIT_NO_GPU;
    node_free(&node);
    return was_interrupted(problem) ? EXIT_FAILED : any_usable ? status : EXIT_NO_GPU;
}

static bool plan_health(Plan *plan, const RunOptions *options, Problem *problem) {
    if (is_standard_output(options->out)) {
        return problem_set(problem,
                           "the verdicts take standard output: give --out a file or folder");
    }
    return result_file_check(options->out, problem) &&
           plan_make(plan, &(Selection){.is_for_health = true}, registered_experiments(),
                     problem) &&
           (plan->case_count ||
            problem_set(problem, "no experiment of this program names .health_cases"));
}

ExitStatus health_command(int argc, char **argv, Problem *problem) {
    RunOptions options;
    Plan plan = {0};
    ExitStatus status = EXIT_USAGE;
    bool is_valid = health_options_parse(&options, argc, argv, problem);
    if (is_valid && options.wants_help) {
        fputs(usage, stdout);
        status = EXIT_DONE;
    } else if (is_valid && plan_health(&plan, &options, problem)) {
        status = measure_and_judge(&plan, &options, problem);
    }
    plan_free(&plan);
    run_options_free(&options);
    return status;
}
