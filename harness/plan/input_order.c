#include "harness/plan/input_order.h"

#include "harness/data/wording.h"
#include "harness/support/statistics.h"

#include <stdlib.h>

// In a shorter list, a break at each end is as likely to come from a shuffle.
enum { FEWEST_FOR_TWO_BREAKS = 7 };

// Up to so many counts or totals may stand at an end of a list that is otherwise too long to be in
// order by chance.
enum { MOST_AT_AN_END = 4, FEWEST_BESIDE_THEM = 7 };

// The steps from one number to the next that go one way, by the index that they lead to.
typedef struct {
    size_t count, first, last;
} Steps;

static Steps find_steps(const Numbers *numbers, int direction) {
    Steps steps = {0};
    for (size_t i = 1; i < numbers->count; i++) {
        if (direction * (exact_number(numbers, i) - exact_number(numbers, i - 1)) > 0) {
            steps = (Steps){steps.count + 1, steps.count ? steps.first : i, i};
        }
    }
    return steps;
}

bool is_ascending(const Numbers *numbers) {
    return !find_steps(numbers, -1).count;
}

bool check_order(const NumberFileRequest *request, const Numbers *numbers, Problem *problem) {
    Steps rises = find_steps(numbers, 1), falls = find_steps(numbers, -1);
    Steps breaks = rises.count < falls.count ? rises : falls;
    bool takes_all = request->column == ALL_COLUMNS;
    bool is_first = breaks.first == 1, is_last = breaks.last == numbers->count - 1;
    bool is_at_ends = breaks.count == 1 ? is_first || is_last
                                        : breaks.count == 2 && is_first && is_last &&
                                              numbers->count >= FEWEST_FOR_TWO_BREAKS;
    size_t tail = numbers->count - breaks.first;
    bool has_head = breaks.count > 1 && breaks.last <= MOST_AT_AN_END &&
                    numbers->count - breaks.last >= FEWEST_BESIDE_THEM;
    bool has_tail =
        breaks.count > 1 && tail <= MOST_AT_AN_END && breaks.first >= FEWEST_BESIDE_THEM;
    if (!breaks.count || !(takes_all || is_at_ends || has_head || has_tail || breaks.count == 1)) {
        return true;
    }
    size_t place = numbers->places[breaks.first];
    Phrase cause = phrase("the order breaks here, where a second block probably starts. Save each "
                          "block in a file of its own");
    const char *otherwise = ". Only if every number is a key, use --sort";
    if (is_at_ends && is_first && numbers->places[0] != place) {
        place = numbers->places[0];
        cause = phrase("the first number is out of order, and is probably a count or a title. Use "
                       "--skip %zu to leave it out",
                       place + numbers->is_array);
    } else if (is_at_ends && !is_first) {
        cause = phrase("the last number is out of order, and is probably a total. Take it out");
    } else if (takes_all && (breaks.count > 1 || is_first)) {
        cause = phrase("the order breaks here, so these numbers are probably not one table. Pick "
                       "the keys with --column N, or save them in a file of their own");
        // Sorting would hide that rows and columns hold different things.
        otherwise =
            numbers->column_count > 1 && numbers->count > numbers->column_count ? "" : otherwise;
    } else if (has_head) {
        place = numbers->places[breaks.last - 1];
        cause = phrase("the numbers up to here are out of order, and are probably counts or "
                       "titles. Use --skip %zu to leave them out",
                       place + numbers->is_array);
    } else if (has_tail) {
        cause = phrase("the numbers at the end are out of order, and are probably totals. Take "
                       "them out");
    }
    return problem_set(problem, "%s%s%zu: %s%s", request->path,
                       numbers->is_array ? ", index " : ":", place, cause.text, otherwise);
}

static int as_signed(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static int as_unsigned(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

// Rounding keeps the order, so the two arrays still agree.
void sort_numbers(Numbers *numbers) {
    sort_ascending(numbers->values, numbers->count);
    if (numbers->integers) {
        qsort(numbers->integers, numbers->count, sizeof(uint64_t),
              numbers->misfits >> AS_I64 & 1 ? as_unsigned : as_signed);
    }
}

long double exact_number(const Numbers *numbers, size_t i) {
    if (!numbers->large_integers) {
        return numbers->values[i];
    }
    return numbers->values[i] < 0 ? (long double)(int64_t)numbers->integers[i]
                                  : (long double)numbers->integers[i];
}
