// `bench health`: a short run on all cards at once, judged as `bench check --reference` judges.
#include "bench/command.h"
#include "harness/suite/descriptor.h"
#include "harness/suite/recorder.h"
#include "harness/suite/supervisor.h"

// Opening many cards at once, and freeing all their memory, keeps the driver busy for a while.
static const double DRIVER_TIMEOUTS = 4;

// A folder gets a file for each card. The verdicts are given even if no file can be written.
static ExitStatus record_and_judge(const Supervisor *node, Options *options, Problem *problem) {
    ResultFile file = {text_or(options->out, "results/")};
    ResultSet *set = LASTING(ResultSet);
    bool is_whole = true;
    for (size_t i = 0; i < node->card_count; i++) {
        Recorder recorder = {node->plan, node->cards[i], &file};
        recorder_begin(&recorder, options->label, options->anonymous);
        Phrase numbered = phrase("%s #%zu", recorder.identity.label, i);
        if (node->card_count > 1) {
            recorder.identity.label = numbered.text;
        }
        while (recorder_advance(&recorder, problem)) {
        }
        is_whole &= recorder_read_back(&recorder, set, problem);
        recorder_free(&recorder);
        if (i + 1 == node->card_count || is_result_folder(file.destination)) {
            if (file.path && !file.is_broken) {
                fprintf(stderr, "Wrote %s\n", file.path);
            }
            result_file_close(&file, problem);
        }
    }
    ExitStatus status = is_whole ? check_against_reference(set, options, problem) : EXIT_FAILED;
    return file.is_broken ? EXIT_FAILED : status;
}

static ExitStatus measure_and_judge(const Plan *plan, Options *options, Problem *problem) {
    Supervisor *node = LASTING(Supervisor);
    *node = (Supervisor){plan, options->settings};
    node->settings.counters = COUNTERS_OFF;
    node->settings.driver_seconds = DRIVER_TIMEOUTS * node->settings.stall_seconds;
    supervise(node);

    bool any_usable = false;
    for (size_t i = 0; i < node->card_count; i++) {
        any_usable |= node->cards[i]->shared->has_started || node->cards[i]->shared->is_taken;
    }
    const SharedState *first = node->cards[0]->shared;
    ExitStatus status = EXIT_NO_GPU;
    if (same_text(node->settings.device, "all") ? node->device_count > 0 : *first->device.name) {
        status = record_and_judge(node, options, problem);
    } else {
        *problem = first->cause;
    }
    return was_interrupted(problem) ? EXIT_FAILED : any_usable ? status : EXIT_NO_GPU;
}

static ExitStatus test_health(Options *options, Problem *problem) {
    Plan *plan = LASTING(Plan);
    bool is_planned =
        plan_make(plan, &(Selection){.is_for_health = true}, registered_experiments(), problem) &&
        (plan->case_count ||
         problem_set(problem, "no experiment of this program names .health_cases"));
    return is_planned ? measure_and_judge(plan, options, problem) : EXIT_USAGE;
}

static bool check_options(const Options *options, Problem *problem) {
    if (is_standard_output(options->out)) {
        return problem_set(problem,
                           "the verdicts take standard output: give --out a file or folder");
    }
    return result_file_check(options->out, problem);
}

const Command health_command = {
    .bit = HEALTH,
    .usage = "Usage: bench health [OPTION]...\n"
             "Tests all GPUs at once, in a few seconds, and gives each a verdict: pass, FAIL or "
             "incomplete.\n"
             "It takes all the free memory of an idle card. A card that others use cannot pass.\n",
    .epilogue = "Exit status: 0 all pass; 1 some do not, or output could not be written; 2 bad "
                "usage;\n3 no usable GPU.\n",
    .check = check_options,
    .run = test_health,
};
