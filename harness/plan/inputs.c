#include "harness/plan/inputs.h"

#include "harness/data/wording.h"
#include "harness/plan/axis.h"
#include "harness/plan/descriptor.h"
#include "harness/support/memory.h"
#include "harness/support/statistics.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Binding {
    MbExperiment experiment;
    MbAxis *axes;
    List texts; // that the axes point to
} Binding;

static int as_signed(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static int as_unsigned(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void sort_if_needed(const Input *input, unsigned types) {
    const Numbers *numbers = &input->numbers;
    uint64_t *integers = numbers->integers;
    int (*order)(const void *, const void *) = types >> AS_U64 & 1 ? as_unsigned : as_signed;
    for (size_t i = 1; i < numbers->count; i++) {
        if (integers ? order(&integers[i], &integers[i - 1]) < 0
                     : numbers->values[i] < numbers->values[i - 1]) {
            fprintf(stderr, "bench: the numbers in %s are not in ascending order: sorting them\n",
                    input->path);
            sort_ascending(numbers->values, numbers->count);
            if (integers) {
                qsort(integers, numbers->count, sizeof *integers, order);
            }
            return;
        }
    }
}

static bool warn_of_rounded_integers(const Input *input, const char *type_axis) {
    const Numbers *numbers = &input->numbers;
    bool warns = numbers->large_integers && !numbers->integers, has_negative = false,
         has_huge = false;
    for (size_t i = 0; warns && i < numbers->count; i++) {
        double value = numbers->values[i];
        warns = value == floor(value) && fabs(value) <= (value < 0 ? 0x1p63 : 0x1p64);
        has_negative |= value < 0;
        has_huge |= value >= 0x1p63;
    }
    if (warns) {
        fprintf(stderr, "bench: warning: even a double rounds %zu of the integers in %s%s\n",
                numbers->large_integers, input->path,
                type_axis ? phrase(". --set %s=%s keeps them exact", type_axis,
                                   has_huge && !has_negative ? "u64" : "i64")
                                .text
                          : "");
    }
    return warns;
}

static void warn_of_merged_numbers(const Input *input, const char *type_axis) {
    const double *values = input->numbers.values;
    size_t merged = 0;
    for (size_t i = 1; i < input->numbers.count; i++) {
        merged += values[i] != values[i - 1] && (float)values[i] == (float)values[i - 1];
    }
    if (merged) {
        fprintf(stderr,
                "bench: rounding to float merges %zu of the numbers in %s with a neighbour. "
                "--set %s=f64 keeps them apart\n",
                merged, input->path, type_axis);
    }
}

// FNV-1a, a number at a time. The shift folds high bits into low ones, which a product never does.
static uint64_t hash_numbers(uint64_t hash, const Numbers *numbers) {
    for (size_t i = 0; i < numbers->count; i++) {
        uint64_t bits;
        double value = numbers->values[i] + 0.0; // -0 and 0 sort either way round
        memcpy(&bits, &value, sizeof bits);
        bits = numbers->integers && numbers->large_integers ? numbers->integers[i] : bits;
        hash = (hash ^ bits) * 0x100000001b3;
        hash ^= hash >> 32;
    }
    return hash;
}

static bool read_numbers(const char *path, NumberFileRequest request, Numbers *numbers,
                         Problem *problem) {
    request.path = path;
    if (!number_file_read(&request, numbers, problem)) {
        return false;
    }
    fprintf(stderr, "Read %zu number%s from %s", numbers->count, plural(numbers->count), path);
    if (numbers->column_count > 1 && request.column != ALL_COLUMNS) {
        fprintf(stderr, ", column %u of %zu", request.column, numbers->column_count);
    }
    if (numbers->comment_count) {
        fprintf(stderr, ", besides %zu line%s of comment", numbers->comment_count,
                plural(numbers->comment_count));
    }
    if (numbers->header[0]) {
        fprintf(stderr, ". Passed over as a header: %s", numbers->header);
    }
    fputc('\n', stderr);
    if (numbers->warning.text[0]) {
        fprintf(stderr, "bench: warning: %s: %s\n", path, numbers->warning.text);
    }
    return true;
}

static const char *keep(Binding *binding, const char *text) {
    list_add(&binding->texts, "%s", text);
    return binding->texts.items[binding->texts.count - 1];
}

static void bind_axes(Binding *binding, const MbInput *declared, size_t count, uint64_t hash) {
    MbExperiment *experiment = &binding->experiment;
    MbAxis *counted = &binding->axes[axis_find(experiment, declared->count_axis)];
    if (declared->count_axis && (!declared->repeats || count > axis_default(counted))) {
        counted->values = keep(binding, format_count((double)count).text);
        counted->quick = NULL;
        counted->choices = declared->repeats ? counted->choices : counted->values;
    }
    size_t replaced = axis_find(experiment, declared->replaces_axis);
    if (!declared->needs) {
        experiment->axes.count += replaced == experiment->axes.count;
        const char *text = keep(binding, phrase("h%012llx", (unsigned long long)(hash >> 16)).text);
        binding->axes[replaced] = (MbAxis){.name = declared->name, .categories = text};
    } else if (declared->replaces_axis) {
        binding->axes[replaced] = (MbAxis){.name = declared->replaces_axis, .categories = "file"};
    }
}

// The experiment with the axes that its given inputs leave it. Files not yet read count as one
// number.
static const MbExperiment *bind(Binding *binding, const MbExperiment *experiment,
                                const Inputs *inputs) {
    const MbInput *first = experiment->inputs.items;
    uint64_t hash = 0xcbf29ce484222325;
    bool takes_any = false;
    for (size_t i = 0; i < experiment->inputs.count; i++) {
        const Input *input = find_input(inputs, first[i].name);
        hash = input ? hash_numbers(hash, &input->numbers) : hash;
        takes_any |= input != NULL;
    }
    if (!takes_any) {
        return experiment;
    }
    binding->experiment = *experiment;
    binding->experiment.extra_points = binding->experiment.awkward_points = NULL;
    binding->axes = allocate_zeroed(experiment->axes.count + inputs->count, sizeof(MbAxis));
    binding->experiment.axes.items =
        memcpy(binding->axes, experiment->axes.items, experiment->axes.count * sizeof(MbAxis));
    for (size_t i = 0; i < experiment->inputs.count; i++) {
        const Input *input = find_input(inputs, first[i].name);
        if (input) {
            bind_axes(binding, &first[i], input->numbers.count + !input->numbers.count, hash);
        }
    }
    return &binding->experiment;
}

static bool make_plan(BoundPlan *bound, const Selection *selection, const Inputs *inputs,
                      const MbExperiment *const *experiments, Problem *problem) {
    bound_plan_free(bound);
    while (experiments[bound->count]) {
        bound->count++;
    }
    bound->experiments = allocate_zeroed(bound->count + 1, sizeof(MbExperiment *));
    bound->bindings = allocate_zeroed(bound->count, sizeof(Binding));
    for (size_t i = 0; i < bound->count; i++) {
        bound->experiments[i] = bind(&bound->bindings[i], experiments[i], inputs);
    }
    bool ok = plan_make(&bound->plan, selection, bound->experiments, problem);
    bound->plan.inputs = *inputs;
    return ok;
}

static bool check_settings(const Selection *selection, const MbInput *declared, Problem *problem) {
    const char *const fixed[] = {declared->repeats ? NULL : declared->count_axis,
                                 declared->needs ? NULL : declared->replaces_axis};
    for (size_t i = 0; i < selection->settings.count * COUNT_OF(fixed); i++) {
        const char *setting = selection->settings.items[i / COUNT_OF(fixed)];
        if (fixed[i % COUNT_OF(fixed)] && setting_values(setting, fixed[i % COUNT_OF(fixed)])) {
            return problem_set(problem, "--%s gives the data: leave out --set %s", declared->name,
                               setting);
        }
    }
    return true;
}

// How the planned points want the input read. NULL if none takes it.
static const MbInput *find_use(const Plan *plan, const char *name, NumberFileRequest *request) {
    const MbInput *found = NULL;
    for (const PlannedPoint *point = plan->points; point < plan->points + plan->point_count;
         point++) {
        const MbInput *declared = experiment_input(point->experiment, name);
        found = found ? found : declared;
        if (declared && declared->type_axis) {
            size_t type = axis_find(point->experiment, declared->type_axis);
            ShortText value = axis_format(&point->experiment->axes.items[type], point->axis[type]);
            request->type_axis = declared->type_axis;
            for (unsigned i = 0; i < NUMBER_TYPES; i++) {
                request->types |= (unsigned)same_text(value.text, number_type_names[i]) << i;
            }
        }
    }
    return found;
}

static bool read_input(Input *input, const Inputs *inputs, const Plan *plan, Problem *problem) {
    NumberFileRequest request = {.column = inputs->column};
    const MbInput *declared = find_use(plan, input->name, &request);
    if (!declared) {
        return problem_set(problem, "--%s is for %s, which is not selected", input->name,
                           experiment_taking(registered_experiments(), input->name)->name);
    }
    request.most_numbers = declared->max_count;
    if (declared->needs) {
        request.may_have_one_column = true;
        request.has_decimal_commas =
            find_input(inputs, declared->needs)->numbers.has_decimal_commas;
    }
    if (!read_numbers(input->path, request, &input->numbers, problem)) {
        return false;
    }
    if (declared->is_sorted) {
        sort_if_needed(input, request.types);
    }
    if (!warn_of_rounded_integers(input, request.type_axis) && declared->is_sorted &&
        request.types >> AS_F32 & 1) {
        warn_of_merged_numbers(input, request.type_axis);
    }
    return true;
}

bool plan_with_inputs(BoundPlan *bound, Selection *selection, Inputs *inputs,
                      const MbExperiment *const *experiments, Problem *problem) {
    bool selects_all = !selection->suites.count && !selection->experiment_globs.count;
    for (const Input *input = inputs->at; input < inputs->at + inputs->count; input++) {
        const MbExperiment *taker = experiment_taking(experiments, input->name);
        const MbInput *declared = experiment_input(taker, input->name);
        if (declared->needs && !find_input(inputs, declared->needs)) {
            return problem_set(problem, "--%s needs --%s", declared->name, declared->needs);
        }
        if (!check_settings(selection, declared, problem)) {
            return false;
        }
        if (selects_all) {
            list_add_once(&selection->experiment_globs, taker->name);
        }
    }
    // A first plan checks the options before a long read.
    bool ok = make_plan(bound, selection, inputs, experiments, problem);
    for (size_t i = 0; ok && i < inputs->count; i++) {
        ok = read_input(&inputs->at[i], inputs, &bound->plan, problem);
    }
    return ok && (!inputs->count || make_plan(bound, selection, inputs, experiments, problem));
}

void bound_plan_free(BoundPlan *bound) {
    for (size_t i = 0; i < bound->count; i++) {
        free(bound->bindings[i].axes);
        list_free(&bound->bindings[i].texts);
    }
    plan_free(&bound->plan);
    free(bound->bindings);
    free(bound->experiments);
    *bound = (BoundPlan){0};
}
