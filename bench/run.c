// `bench [run]`: a plan, and then a supervised run on each GPU in turn.
#include "bench/command.h"
#include "bench/progress.h"
#include "harness/results/sweep.h"
#include "harness/suite/descriptor.h"
#include "harness/suite/recorder.h"
#include "harness/suite/supervisor.h"
#include "kernels/pattern/experiment.h"

#include <sys/stat.h>

typedef struct {
    const Options *options;
    ResultSet *set; // gets the rows too, in place of the tables. May be NULL
    Problem *problem;
    ExitStatus worst;
    Supervisor supervisor;
    ResultFile file;
    Recorder recorder; // of the card at work
    Progress progress; // likewise
} Run;

// Without its tables the run stops, but rows that are finished still go to the file.
static void catch_up(Run *run, Card *card) {
    const Options *options = run->options;
    if (!run->recorder.card) {
        bool prints = !options->settings.profile && !is_standard_output(options->out) && !run->set;
        run->recorder = (Recorder){run->supervisor.plan, card, &run->file};
        run->progress = (Progress){&run->recorder, prints ? stdout : NULL};
        recorder_begin(&run->recorder, options->label, options->anonymous);
        progress_begin(&run->progress);
    }
    while (!run->file.is_broken && recorder_advance(&run->recorder, &card->problem)) {
        progress_note_case(&run->progress, &card->problem);
    }
}

static bool can_write(const Run *run) {
    return !run->file.is_broken && !run->progress.is_broken;
}

// False if a case failed, or output could not be written.
static bool finish_recording(Run *run, Card *card) {
    catch_up(run, card);
    progress_end(&run->progress);
    bool is_read_back = !run->set || run->file.is_broken ||
                        recorder_read_back(&run->recorder, run->set, &card->problem);
    result_file_close(&run->file, &card->problem);
    size_t failed = run->progress.failed_count;
    if (failed && !*card->problem.text) {
        problem_set(&card->problem, "%zu of %zu cases failed", failed, run->recorder.row_count);
    }
    recorder_free(&run->recorder);
    return is_read_back && can_write(run) && !failed;
}

// A card that cannot be measured does not keep the others from it.
static void finish_card(Run *run, Card *card) {
    bool is_clean = !card->shared->has_started || finish_recording(run, card);
    ExitStatus status = card->state == CARD_REFUSED                ? EXIT_NO_GPU
                        : card->state == CARD_COMPLETE && is_clean ? EXIT_DONE
                                                                   : EXIT_FAILED;
    run->worst = status > run->worst ? status : run->worst;
    bool is_one_of_several =
        same_text(run->options->settings.device, "all") && run->supervisor.device_count > 1;
    if (!is_one_of_several || card->state == CARD_STOPPED || !can_write(run)) {
        *run->problem = card->problem;
    } else if (*card->problem.text) {
        fprintf(stderr, "bench: GPU %s: %s\n", card->index.text, card->problem.text);
    }
    shared_state_free(card->shared);
}

static bool look_at_card(void *context, Card *card) {
    Run *run = context;
    if (card->state != CARD_RUNNING) {
        finish_card(run, card);
    } else {
        catch_up(run, card);
        if (can_write(run)) {
            progress_show(&run->progress);
        }
    }
    return can_write(run);
}

static ExitStatus carry_out(const Plan *plan, const Options *options, ResultSet *set,
                            Problem *problem) {
    Run *run = LASTING(Run);
    *run = (Run){options, set, problem};
    run->file.destination = options->settings.profile ? NULL : text_or(options->out, "results/");
    run->supervisor = (Supervisor){plan, options->settings, look_at_card, run};
    supervise(&run->supervisor);
    return run->worst;
}

static ExitStatus plan_and_measure(Options *options, ResultSet *set, Problem *problem) {
    BoundPlan *bound = LASTING(BoundPlan);
    if (!selection_complete(&options->selection, registered_experiments(), problem) ||
        !plan_with_inputs(bound, &options->selection, &options->inputs, registered_experiments(),
                          problem)) {
        return EXIT_USAGE;
    }
    for (size_t i = 0; i < bound->plan.left_out.count; i++) {
        fprintf(stderr, "bench: leaving out %s\n", bound->plan.left_out.items[i]);
    }
    return carry_out(&bound->plan, options, set, problem);
}

static ExitStatus measure(Options *options, Problem *problem) {
    ExitStatus status = plan_and_measure(options, NULL, problem);
    if (status == EXIT_NO_GPU) {
        append_text(problem->text, sizeof problem->text, "\n" RECORDED_HINT);
    }
    return status;
}

static bool check_spared(const char *input, const char *out, Problem *problem) {
    struct stat from, to;
    bool is_same = out && stat(input, &from) == 0 && stat(out, &to) == 0 && S_ISREG(to.st_mode) &&
                   from.st_dev == to.st_dev && from.st_ino == to.st_ino;
    return !is_same || problem_set(problem, "--out would overwrite %s", input);
}

static bool check_options(const Options *options, Problem *problem) {
    const Inputs *inputs = &options->inputs;
    if (!inputs->count && (inputs->column || inputs->skip || inputs->accepts_any_order)) {
        return problem_set(problem, "%s needs a file of numbers",
                           inputs->column ? "--column"
                           : inputs->skip ? "--skip"
                                          : "--sort");
    }
    if (options->settings.profile && (options->out || options->settings.counters == COUNTERS_ON)) {
        return problem_set(problem, "--profile writes no file and reads no counters: leave out "
                                    "--out and --counters on");
    }
    if (same_text(options->settings.device, "all") && options->out &&
        !is_standard_output(options->out) && !is_result_folder(options->out)) {
        return problem_set(problem, "--device all writes a file for each GPU: give --out a "
                                    "folder, ending in /");
    }
    bool ok = true;
    for (size_t i = 0; ok && i < inputs->count; i++) {
        ok = check_spared(inputs->at[i].path, options->out, problem);
    }
    return ok && result_file_check(options->out, problem);
}

static bool check_map_run(const Options *options, Problem *problem) {
    if (is_standard_output(options->out)) {
        return problem_set(problem, "the map takes standard output: give --out a file or folder");
    }
    for (const MbExperiment *const *next = registered_experiments(); *next; next++) {
        if (selection_has_any_variant(&options->selection, *next)) {
            return check_options(options, problem);
        }
    }
    return problem_set(
        problem, "no experiment of this program names a memory space or a parameter, so it has "
                 "nothing to measure for a map. Give it a result file");
}

ExitStatus measure_map(Options *options, ResultSet *set, Problem *problem) {
    options->selection.is_for_map = true;
    return check_map_run(options, problem) ? plan_and_measure(options, set, problem) : EXIT_USAGE;
}

ExitStatus measure_patterns(Options *options, const Patterns *patterns, ResultSet *set,
                            Problem *problem) {
    if (patterns->count > MAX_VARIANTS) {
        problem_set(problem, "a run measures at most %d patterns. Give fewer, or use --predict",
                    MAX_VARIANTS - 1);
        return EXIT_USAGE;
    }
    const char *input = text_or(options->indices, options->spatter);
    Plan *plan = LASTING(Plan);
    const MbExperiment *const alone[] = {pattern_experiment(patterns), NULL};
    if ((input && !check_spared(input, options->out, problem)) ||
        !result_file_check(options->out, problem) ||
        !plan_make(plan, &options->selection, alone, problem)) {
        return EXIT_USAGE;
    }
    plan_separate_variants(plan);
    for (size_t i = 0; i < plan->point_count; i++) {
        plan->points[i].request = request_format(&patterns->at[i].worst);
    }
    return carry_out(plan, options, set, problem);
}

bool check_experiments(Problem *problem) {
    return validate_experiments(registered_experiments(), problem) && check_input_names(problem);
}

const Command run_command = {
    .bit = RUN,
    .usage = "Usage: bench [OPTION]...\n"
             "Measures a GPU. With no selection, everything runs; `bench list` shows what there "
             "is.\n",
    .epilogue = "Exit status: 0 done; 1 a case failed or output could not be written; 2 bad usage "
                "or input;\n3 no usable GPU, or no counters under --counters on.\n",
    .check = check_options,
    .run = measure,
};
