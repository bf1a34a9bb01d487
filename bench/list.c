// `bench list`: everything that can be selected or set.
#include "bench/experiments.h"
#include "bench/gpu_commands.h"
#include "harness/measure/axis.h"
#include "harness/measure/descriptor.h"

#include <stdio.h>

static void print_experiment(const Experiment *experiment) {
    printf("%s (%s)\n  %s\n", experiment->name, unit_name(experiment->unit), experiment->question);
    for (int i = 0; i < experiment_variant_count(experiment); i++) {
        const Variant *variant = &experiment->variants[i];
        printf("    %-20s %-10s %s\n", variant->name, role_name(experiment, i), variant->about);
    }
    for (size_t i = 0; i < experiment_axis_count(experiment); i++) {
        const Axis *axis = &experiment->axes[i];
        char limits[256];
        axis_describe_limits(axis, limits, sizeof limits);
        printf("  %s=%s\n      %s\n", axis->name, axis->values, limits);
    }
    if (experiment->extra_points) {
        printf("  also %s\n", experiment->extra_points);
    }
}

ExitStatus list_command(int argc, char **argv, Problem *problem) {
    const char *usage = "Usage: bench list\n"
                        "Shows each experiment with its question, its variants, and its axes with "
                        "their default\nvalues and what --set accepts. It needs no GPU.\n";
    ExitStatus status = EXIT_DONE;
    if (has_no_arguments(argc, argv, usage, &status, problem)) {
        for (const Experiment *const *experiment = all_experiments; *experiment; experiment++) {
            print_experiment(*experiment);
            fputs(experiment[1] ? "\n" : "", stdout);
        }
    }
    return status;
}
