// Plans experiments on the user's own numbers.
#include "harness/suite/plan.h"

#include "harness/suite/descriptor.h"
#include "harness/support/memory.h"
#include "harness/table/numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The type in which an experiment gets a user's numbers.

// Gives up a file's numbers in ascending order.
typedef struct {
    Numbers numbers;
    bool is_copy;
    size_t taken;
} Queue;

static void *duplicate(const void *items, size_t count) {
    return memcpy(allocate_zeroed(count, sizeof(uint64_t)), items, count * sizeof(uint64_t));
}

static Queue make_queue(const Numbers *numbers) {
    Queue queue = {*numbers, !is_ascending(numbers)};
    queue.numbers.places = NULL;
    if (queue.is_copy) {
        queue.numbers.values = duplicate(numbers->values, numbers->count);
        queue.numbers.integers =
            numbers->large_integers ? duplicate(numbers->integers, numbers->count) : NULL;
        sort_numbers(&queue.numbers);
    }
    return queue;
}

// Infinity once all are empty.
static long double take_lowest(Queue *queues, size_t count) {
    long double lowest = INFINITY;
    Queue *owner = queues;
    for (Queue *queue = queues; queue < queues + count; queue++) {
        if (queue->taken < queue->numbers.count &&
            exact_number(&queue->numbers, queue->taken) < lowest) {
            lowest = exact_number(&queue->numbers, queue->taken);
            owner = queue;
        }
    }
    owner->taken++;
    return lowest;
}

static bool share_a_type(const Input *a, const Input *b) {
    return same_text(text_or(a->type_axis, ""), text_or(b->type_axis, ""));
}

static void survey(Input *input, const Inputs *inputs) {
    Queue *queues = allocate_zeroed(inputs->count, sizeof *queues);
    size_t count = 0;
    for (const Input *other = inputs->at; other < inputs->at + inputs->count; other++) {
        if (share_a_type(input, other)) {
            queues[count++] = make_queue(&other->numbers);
            input->misfits |= other->numbers.misfits;
            // Only integers are kept with more digits than a double's.
            size_t blurred = other->numbers.integers ? 0 : other->numbers.blurred;
            input->distinct += blurred;
            input->merged[AS_F32] += blurred;
            input->merged[AS_F64] += blurred;
        }
    }
    long double last = -INFINITY, next;
    while ((next = take_lowest(queues, count)) < INFINITY) {
        if (next != last) {
            input->distinct++;
            input->merged[AS_F32] += (float)(double)next == (float)(double)last;
            input->merged[AS_F64] += (double)next == (double)last;
        }
        last = next;
    }
    for (size_t i = 0; i < count; i++) {
        if (queues[i].is_copy) {
            numbers_free(&queues[i].numbers);
        }
    }
    free(queues);
}

// Finds out what each type would do to the inputs, which have been read. Those with one type axis
// count together: a query that rounds to a key has another answer.
static void survey_types(Inputs *inputs) {
    for (Input *input = inputs->at; input < inputs->at + inputs->count; input++) {
        const Input *first = inputs->at;
        while (!share_a_type(first, input)) {
            first++;
        }
        if (first == input) {
            survey(input, inputs);
        }
    }
}

static bool fits(const Input *input, NumberType type, const char *types) {
    return has_item(types, ", ", number_type_names[type]) && !(input->misfits >> type & 1);
}

// Leaves the axis's default values if they keep the numbers distinct. Otherwise the default becomes
// the narrowest of its types that does, or else the widest that can hold them.
static void choose_type(MbAxis *axis, const Input *input) {
    bool defaults_do = true;
    const char *narrowest = NULL, *widest = NULL;
    for (NumberType type = AS_F32; type < NUMBER_TYPES; type++) {
        bool is_fit = fits(input, type, text_or(axis->categories, ""));
        bool keeps_distinct = is_fit && !input->merged[type];
        widest = is_fit ? number_type_names[type] : widest;
        narrowest = narrowest || !keeps_distinct ? narrowest : number_type_names[type];
        defaults_do &=
            keeps_distinct || !has_item(axis_default_values(axis), ", ", number_type_names[type]);
    }
    if (!defaults_do && widest) {
        axis->values = text_or(narrowest, widest);
        axis->quick = NULL;
        axis->omit_default = false;
    }
}

static Phrase describe_merging(const Input *input, NumberType type) {
    return phrase("%s merges %zu of the numbers with a neighbour, and leaves %zu distinct",
                  number_type_names[type], input->merged[type],
                  input->distinct - input->merged[type]);
}

// Without an axis, the numbers are doubles.
static void write_type_findings(FILE *out, const MbAxis *axis, const Input *input) {
    for (NumberType type = AS_F32; type < NUMBER_TYPES; type++) {
        const char *name = number_type_names[type];
        if (axis ? !fits(input, type, text_or(axis->categories, ""))
                 : type != AS_F64 || !input->merged[type]) {
            continue;
        }
        fprintf(out, "%snote values%s|measured: ", ftell(out) ? "|" : "",
                axis ? phrase(" where %s=%s", axis->name, name).text : "");
        if (input->merged[type]) {
            fprintf(out, "Warning: %s. Its figures are not those of your data.",
                    describe_merging(input, type).text);
        } else {
            fprintf(out, "Your numbers were stored as %s.", name);
        }
    }
}

char *input_findings(const Inputs *inputs, const MbExperiment *experiment) {
    char *text;
    size_t bytes;
    FILE *out = must_have(open_memstream(&text, &bytes));
    for (size_t i = 0; i < experiment->inputs.count; i++) {
        const MbInput *declared = &experiment->inputs.items[i];
        const Input *input = find_input(inputs, declared->name);
        const MbAxis *axis = &experiment->axes.items[axis_find(experiment, declared->type_axis)];
        if (input && input->distinct) {
            write_type_findings(out, declared->type_axis ? axis : NULL, input);
        }
    }
    fclose(out);
    return text;
}

// File inputs: experiments on the user's own numbers.

typedef struct Binding {
    MbExperiment experiment;
    MbAxis *axes;
    List texts; // that the axes point to
} Binding;

// FNV-1a, a number at a time. The shift folds high bits into low ones, which a product never does.
static uint64_t hash_numbers(uint64_t hash, const Numbers *numbers) {
    for (size_t i = 0; i < numbers->count; i++) {
        uint64_t bits;
        double value = numbers->values[i] + 0.0; // -0 and 0 sort either way round
        memcpy(&bits, &value, sizeof bits);
        bits = numbers->large_integers ? numbers->integers[i] : bits;
        hash = (hash ^ bits) * 0x100000001b3;
        hash ^= hash >> 32;
    }
    return hash;
}

static ShortText format_number(const Numbers *numbers, size_t i) {
    ShortText form;
    snprintf(form.text, sizeof form.text, numbers->integers ? "%.0Lf" : "%.15Lg",
             exact_number(numbers, i));
    return form;
}

static void tell_what_was_read(const Input *input, int column) {
    const Numbers *numbers = &input->numbers;
    fprintf(stderr, "Read %zu number%s from %s", numbers->count, plural(numbers->count),
            input->path);
    if (numbers->column_count > 1 && column != ALL_COLUMNS) {
        fprintf(stderr, ", column %d of %zu", column, numbers->column_count);
    }
    if (numbers->comment_count) {
        fprintf(stderr, ", besides %zu line%s of comment", numbers->comment_count,
                plural(numbers->comment_count));
    }
    fprintf(stderr, ". The first is %s, and the last %s\n", format_number(numbers, 0).text,
            format_number(numbers, numbers->count - 1).text);
    if (numbers->header_count) {
        fprintf(stderr, "Passed over %zu line%s as a header: %s\n", numbers->header_count,
                plural(numbers->header_count), numbers->header);
    }
    if (numbers->warning.text[0]) {
        fprintf(stderr, "bench: warning: %s: %s\n", input->path, numbers->warning.text);
    }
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
        if (input && input->distinct && first[i].type_axis) {
            choose_type(&binding->axes[axis_find(&binding->experiment, first[i].type_axis)], input);
        }
    }
    return &binding->experiment;
}

static void bound_plan_free(BoundPlan *bound) {
    for (size_t i = 0; i < bound->count; i++) {
        free(bound->bindings[i].axes);
        list_free(&bound->bindings[i].texts);
    }
    plan_free(&bound->plan);
    free(bound->bindings);
    free(bound->experiments);
    *bound = (BoundPlan){0};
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

// The first setting of that axis, or NULL. `axis` may be NULL.
static const char *find_setting(const Selection *selection, const char *axis) {
    for (size_t i = 0; axis && i < selection->settings.count; i++) {
        if (setting_values(selection->settings.items[i], axis)) {
            return selection->settings.items[i];
        }
    }
    return NULL;
}

static bool check_settings(const Selection *selection, const MbInput *declared, Problem *problem) {
    const char *setting =
        text_or(find_setting(selection, declared->repeats ? NULL : declared->count_axis),
                find_setting(selection, declared->needs ? NULL : declared->replaces_axis));
    return !setting ||
           problem_set(problem, "--%s gives the data: leave out --set %s", declared->name, setting);
}

// How the planned points want the input read. NULL if none takes it.
static const MbInput *find_use(const Plan *plan, const char *name, NumberFileRequest *request) {
    const MbInput *found = NULL;
    for (const PlannedPoint *point = plan->points; point < plan->points + plan->point_count;
         point++) {
        const MbInput *declared = experiment_input(point->experiment, name);
        found = found ? found : declared;
        if (declared && !declared->type_axis) {
            request->types |= 1 << AS_F64;
        } else if (declared) {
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

static bool read_input(Input *input, const Inputs *inputs, const Selection *selection,
                       const Plan *plan, Problem *problem) {
    NumberFileRequest request = {input->path, inputs->column};
    const MbInput *declared = find_use(plan, input->name, &request);
    if (!declared) {
        return problem_set(problem, "--%s is for %s, which is not selected", input->name,
                           experiment_taking(registered_experiments(), input->name)->name);
    }
    input->type_axis = request.type_axis;
    request.types = find_setting(selection, request.type_axis) ? request.types : 0;
    request.most_numbers = declared->max_count;
    if (declared->needs) {
        request.is_companion = true;
        request.has_decimal_commas =
            find_input(inputs, declared->needs)->numbers.has_decimal_commas;
    } else {
        request.skip = inputs->skip;
    }
    if (!number_file_read(&request, &input->numbers, problem) ||
        (declared->is_sorted && !inputs->accepts_any_order &&
         !check_order(&request, &input->numbers, problem))) {
        return false;
    }
    Numbers *numbers = &input->numbers;
    tell_what_was_read(input, inputs->column);
    if (declared->is_sorted && !numbers->is_array && numbers->count > 2 &&
        numbers->values[0] == (double)(numbers->count - 1)) {
        fprintf(stderr,
                "bench: warning: %s:%u: the first number equals the count of the others. If it is "
                "no key, use --skip %u\n",
                input->path, numbers->places[0], numbers->places[0]);
    }
    free(numbers->places);
    numbers->places = NULL;
    if (declared->is_sorted && !is_ascending(numbers)) {
        fprintf(stderr, "bench: the numbers in %s are not in ascending order: sorting them\n",
                input->path);
        sort_numbers(numbers);
    }
    return true;
}

// Only the plan that has seen the numbers knows their types.
static bool settle_types(Input *input, const Plan *plan, Problem *problem) {
    NumberFileRequest use = {0};
    find_use(plan, input->name, &use);
    for (NumberType type = AS_F32; type < NUMBER_TYPES; type++) {
        if ((use.types & input->misfits) >> type & 1) {
            return problem_set(problem, "no value of the axis %s can hold the numbers in %s",
                               use.type_axis, input->path);
        }
        if (use.types >> type & 1 && input->merged[type]) {
            fprintf(stderr, "bench: warning: %s\n", describe_merging(input, type).text);
        }
    }
    if (!(use.types & INTEGER_TYPES)) {
        free(input->numbers.integers);
        input->numbers.integers = NULL;
        input->numbers.large_integers = 0;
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
        ok = read_input(&inputs->at[i], inputs, selection, &bound->plan, problem);
    }
    if (ok && inputs->count) {
        survey_types(inputs);
        ok = make_plan(bound, selection, inputs, experiments, problem);
    }
    for (size_t i = 0; ok && i < inputs->count; i++) {
        ok = settle_types(&inputs->at[i], &bound->plan, problem);
    }
    return ok;
}
