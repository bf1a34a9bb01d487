#include "harness/plan/input_types.h"

#include "harness/analysis/script.h"
#include "harness/plan/axis.h"
#include "harness/plan/input_order.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

void survey_types(Inputs *inputs) {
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

void choose_type(MbAxis *axis, const Input *input) {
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

Phrase describe_merging(const Input *input, NumberType type) {
    return phrase("%s merges %zu of the numbers with a neighbour, and leaves %zu distinct",
                  number_type_names[type], input->merged[type],
                  input->distinct - input->merged[type]);
}

char *add_type_findings(const char *analysis, const MbAxis *axis, const Input *input) {
    char *text;
    size_t bytes;
    FILE *out = must_have(open_memstream(&text, &bytes));
    fputs(text_or(analysis, USUAL_ANALYSIS), out);
    for (NumberType type = AS_F32; type < NUMBER_TYPES; type++) {
        const char *name = number_type_names[type];
        if (axis ? !fits(input, type, text_or(axis->categories, ""))
                 : type != AS_F64 || !input->merged[type]) {
            continue;
        }
        fprintf(out, "|note values%s|measured: ",
                axis ? phrase(" where %s=%s", axis->name, name).text : "");
        if (input->merged[type]) {
            fprintf(out, "Warning: %s. Its figures are not those of your data.",
                    describe_merging(input, type).text);
        } else {
            fprintf(out, "Your numbers were stored as %s.", name);
        }
    }
    fclose(out);
    return text;
}
