// Index expressions: C's integer operators on 64 bits, over a thread's numbers.
#pragma once

#include "harness/pattern/steps.h"
#include "harness/support/text.h"

enum { LONGEST_EXPRESSION = 1000, DEEPEST_NESTING = 32 };

extern const char *const variable_names[VARIABLES];

// The steps are in the pool. `list(N)` is known only if the caller has set the expression's list.
// A problem shows the text, with a mark under the mistake. In parser.c.
bool expression_parse(Expression *expression, const char *text, Problem *problem);

bool expression_uses(const Expression *expression, Variable variable);

// Returns NULL, or what went wrong: "divides by zero". A branch that is not chosen cannot go wrong.
const char *expression_evaluate(const Expression *expression, const int64_t *variables,
                                int64_t *value);

// Bounds on a value, which need not be reached.
typedef struct {
    int64_t low, high;
    bool may_fail;
} Interval;

// For the accesses of rounds `first` to `last`, in each of which a block's threads make one.
void bound_variables(Grid grid, uint64_t first, uint64_t last, Interval *variables);

Interval bound_step(const Expression *expression, Step step, const Interval *operands,
                    const Interval *variables);
Interval expression_bound(const Expression *expression, const Interval *variables);
