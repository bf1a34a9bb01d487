// The value of an index expression at one access, and bounds on it over many.
#include "harness/pattern/expression.h"

bool expression_uses(const Expression *expression, Variable variable) {
    for (const Step *step = expression->steps; step < expression->steps + expression->count;
         step++) {
        if (step->op == OP_VARIABLE && step->value == variable) {
            return true;
        }
    }
    return false;
}

static const char *find_fault(Operator op, int64_t a, int64_t b) {
    const char *overflow = "overflows 64 bits";
    int64_t unused;
    switch (op) {
    case OP_MULTIPLY:
        return __builtin_mul_overflow(a, b, &unused) ? overflow : NULL;
    case OP_ADD:
        return __builtin_add_overflow(a, b, &unused) ? overflow : NULL;
    case OP_SUBTRACT:
        return __builtin_sub_overflow(a, b, &unused) ? overflow : NULL;
    case OP_DIVIDE:
    case OP_REMAINDER:
        return b == 0 ? "divides by zero" : a == INT64_MIN && b == -1 ? overflow : NULL;
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        if (b < 0 || b > 63) {
            return b < 0 ? "shifts by a negative count" : "overflows a shift of 64 bits";
        }
        return op == OP_SHIFT_LEFT && apply_operator(op, a, b) >> b != a ? overflow : NULL;
    default:
        return NULL;
    }
}

// NOLINTBEGIN(clang-analyzer-core.*): the parser stacks each operand before its operator
const char *expression_evaluate(const Expression *expression, const int64_t *variables,
                                int64_t *value) {
    int64_t values[MOST_STACKED];
    const char *faults[MOST_STACKED];
    size_t top = 0;
    for (size_t i = 0; i < expression->count; i++, top++) {
        Step step = expression->steps[i];
        unsigned operands = operand_count(step.op);
        top -= operands;
        const char *fault = operands ? faults[top] : NULL;
        if (!fault && operands == 2) {
            fault = faults[top + 1] ? faults[top + 1]
                                    : find_fault(step.op, values[top], values[top + 1]);
        } else if (!fault && operands == 3) {
            fault = faults[top + (values[top] ? 1 : 2)];
        }
        values[top] = take_step(expression, step, &values[top], variables);
        faults[top] = fault;
    }
    *value = values[0];
    return faults[0];
}

// Interval arithmetic, which proves a billion accesses sound without a look at each.

static const Interval ANYTHING = {INT64_MIN, INT64_MAX, true};

static Interval join(Interval a, Interval b) {
    return (Interval){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high,
                      a.may_fail || b.may_fail};
}

void bound_variables(Grid grid, uint64_t first, uint64_t last, Interval *variables) {
    int64_t lows[VARIABLES], highs[VARIABLES];
    set_variables(grid, first * grid.threads, lows);
    set_variables(grid, (last + 1) * grid.threads - 1, highs);
    for (int i = 0; i < VARIABLES; i++) {
        variables[i] = (Interval){lows[i], highs[i]};
    }
    if (lows[VAR_BLOCK] != highs[VAR_BLOCK]) {
        variables[VAR_K] = (Interval){0, grid.loops - 1};
    }
}

// For an operator that rises or falls with each operand.
static Interval bound_by_corners(Operator op, Interval a, Interval b) {
    Interval bound = {INT64_MAX, INT64_MIN};
    for (int corner = 0; corner < 4; corner++) {
        int64_t left = corner & 1 ? a.high : a.low, right = corner & 2 ? b.high : b.low;
        int64_t value = apply_operator(op, left, right);
        bound = join(bound, find_fault(op, left, right) ? ANYTHING : (Interval){value, value});
    }
    return bound;
}

static Interval bound_bits(Operator op, Interval a, Interval b) {
    if (op == OP_AND && (a.low >= 0 || b.low >= 0)) {
        return (Interval){0, a.low < 0 || (b.low >= 0 && b.high < a.high) ? b.high : a.high};
    }
    Interval both = join(a, b);
    int64_t widest = both.low < 0 && ~both.low > both.high ? ~both.low : both.high, ones = 0;
    while (ones < widest) {
        ones = 2 * ones + 1;
    }
    if (both.low < 0) {
        return (Interval){~ones, ones};
    }
    return (Interval){0, ones - a.high > b.high ? a.high + b.high : ones};
}

static Interval bound_operator(Operator op, Interval a, Interval b) {
    bool is_fixed = a.low == a.high && b.low == b.high;
    if ((op == OP_DIVIDE || op == OP_REMAINDER) && b.low <= 0 && b.high >= -1) {
        return ANYTHING;
    }
    if (!is_fixed && op == OP_REMAINDER) {
        int64_t most = b.low > 0 ? b.high - 1 : ~b.low;
        return (Interval){a.low < 0 ? -most : 0, a.high < 0 ? 0 : a.high < most ? a.high : most};
    }
    if (!is_fixed && (op == OP_AND || op == OP_XOR || op == OP_OR)) {
        return bound_bits(op, a, b);
    }
    return !is_fixed && op >= OP_EQUAL ? (Interval){0, 1} : bound_by_corners(op, a, b);
}

Interval bound_step(const Expression *expression, Step step, const Interval *operands,
                    const Interval *variables) {
    Interval bound;
    switch (step.op) {
    case OP_NUMBER:
        return (Interval){step.value, step.value};
    case OP_VARIABLE:
        return variables[step.value];
    case OP_HASH:
        return (Interval){0, INT32_MAX, operands[0].may_fail};
    case OP_LISTED:
        return (Interval){0, expression->largest_listed};
    case OP_CHOOSE:
        bound = operands[0].low > 0                     ? operands[1]
                : !operands[0].low && !operands[0].high ? operands[2]
                                                        : join(operands[1], operands[2]);
        break;
    default:
        bound = bound_operator(step.op, operands[0], operands[1]);
        bound.may_fail |= operands[1].may_fail;
    }
    bound.may_fail |= operands[0].may_fail;
    return bound;
}

Interval expression_bound(const Expression *expression, const Interval *variables) {
    Interval stack[MOST_STACKED];
    size_t top = 0;
    for (size_t i = 0; i < expression->count; i++, top++) {
        top -= operand_count(expression->steps[i].op);
        stack[top] = bound_step(expression, expression->steps[i], &stack[top], variables);
    }
    return stack[0];
}
// NOLINTEND(clang-analyzer-core.*)
