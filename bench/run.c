// `bench [run]`: options, then a plan, then one supervised run for each GPU asked for.
#include "bench/command.h"
#include "bench/run_options.h"
#include "harness/suite/descriptor.h"
#include "harness/suite/plan.h"
#include "harness/suite/recorder.h"
#include "harness/suite/supervisor.h"

#include <string.h>

typedef struct {
    ExitStatus status;
    bool may_go_on; // to another GPU
    bool wrote_rows;
    int device_count;
} Outcome;

static Outcome measure_device(const Plan *plan, const RunOptions *options, const char *device,
                              bool has_header, Problem *problem) {
    Settings settings = options->settings;
    settings.device = device;
    SharedState *shared = shared_state_create(plan->case_count);
    Recorder recorder = {
        .plan = plan,
        .shared = shared,
        .settings = &settings,
        .label = options->label,
        .anonymous = options->anonymous,
        .file.has_header = has_header,
        .copy = options->copy,
    };
    if (!settings.profile) {
        recorder.file.destination = options->out ? options->out : "results/";
        recorder.tables = is_standard_output(options->out) || options->copy ? NULL : stdout;
    }
    RunEnd end =
        supervise(plan, &settings, shared, (Watcher){&recorder, recorder_catch_up}, problem);
    bool is_clean = recorder_finish(&recorder, problem) && end == RUN_COMPLETE;
    Outcome outcome = {
        .status = is_clean ? EXIT_DONE : EXIT_FAILED,
        .may_go_on = end != RUN_STOPPED && end != RUN_INTERRUPTED && !recorder.is_broken,
        .wrote_rows = recorder.row_count > 0,
        .device_count = shared->device_count,
    };
    if (end == RUN_REFUSED) {
        outcome.status = EXIT_NO_GPU;
    }
    shared_state_free(shared);
    return outcome;
}

// A card that cannot be measured does not keep the others from it.
static ExitStatus measure_all_devices(const Plan *plan, const RunOptions *options,
                                      Problem *problem) {
    ExitStatus worst = EXIT_DONE;
    bool has_header = false;
    for (int index = 0, count = 1; index < count; index++) {
        Problem cause = {""};
        Outcome outcome =
            measure_device(plan, options, format_count(index).text, has_header, &cause);
        has_header |= outcome.wrote_rows && is_standard_output(options->out);
        count = outcome.device_count > count ? outcome.device_count : count;
        worst = outcome.status > worst ? outcome.status : worst;
        if (!outcome.may_go_on || count == 1) {
            *problem = cause;
            break;
        }
        if (cause.text[0]) {
            fprintf(stderr, "bench: GPU %d: %s\n", index, cause.text);
        }
    }
    return worst;
}

static ExitStatus plan_and_measure(RunOptions *options, Problem *problem) {
    if (!result_file_check(options->out, problem)) {
        return EXIT_USAGE;
    }
    BoundPlan bound = {0};
    bool planned = plan_with_inputs(&bound, &options->selection, &options->inputs,
                                    registered_experiments(), problem);
    for (size_t i = 0; planned && i < bound.plan.left_out.count; i++) {
        fprintf(stderr, "bench: leaving out %s\n", bound.plan.left_out.items[i]);
    }
    ExitStatus status = EXIT_USAGE;
    if (planned && strcmp(options->settings.device, "all") == 0) {
        status = measure_all_devices(&bound.plan, options, problem);
    } else if (planned) {
        status =
            measure_device(&bound.plan, options, options->settings.device, false, problem).status;
    }
    bound_plan_free(&bound);
    return status;
}

bool check_experiments(Problem *problem) {
    return validate_experiments(registered_experiments(), problem) && check_input_names(problem);
}

ExitStatus run_command(int argc, char **argv, Problem *problem) {
    RunOptions options;
    ExitStatus status = EXIT_DONE;
    if (!run_options_parse(&options, argc, argv, problem)) {
        status = EXIT_USAGE;
    } else if (options.wants_help) {
        run_options_print_usage(stdout);
    } else {
        status = plan_and_measure(&options, problem);
    }
    run_options_free(&options);
    return status;
}

static bool check_map_run(const RunOptions *options, Problem *problem) {
    if (is_standard_output(options->out)) {
        return problem_set(problem, "the map takes standard output: give --out a file or folder");
    }
    for (const MbExperiment *const *next = registered_experiments(); *next; next++) {
        if (selection_has_any_variant(&options->selection, *next)) {
            return true;
        }
    }
    return problem_set(
        problem, "no experiment of this program names a memory space or a parameter, so it has "
                 "nothing to measure for a map. Give it a result file");
}

ExitStatus measure_map(int argc, char **argv, FILE *rows, Problem *problem) {
    RunOptions options;
    bool is_valid = run_options_parse(&options, argc, argv, problem);
    options.selection.is_for_map = true;
    options.copy = rows;
    ExitStatus status = is_valid && check_map_run(&options, problem)
                            ? plan_and_measure(&options, problem)
                            : EXIT_USAGE;
    run_options_free(&options);
    return status;
}
