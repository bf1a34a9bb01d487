// An index expression as steps of a stack machine. The host and the GPU both run these.
#pragma once

#include <membench/random.h>

enum { MOST_STACKED = 64 };

typedef enum { VAR_LANE, VAR_WARP, VAR_TID, VAR_BLOCK, VAR_I, VAR_K, VARIABLES } Variable;

// In the order of their numbers of operands.
typedef enum {
    OP_NUMBER,
    OP_VARIABLE,
    OP_HASH,
    OP_LISTED, // the entry of the expression's list
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_ADD,
    OP_SUBTRACT,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_AND,
    OP_XOR,
    OP_OR,
    OP_MIN,
    OP_MAX,
    OP_LESS,
    OP_AT_MOST,
    OP_GREATER,
    OP_AT_LEAST,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_CHOOSE, // a ? b : c
} Operator;

typedef struct {
    Operator op;
    int64_t value; // the number, or the Variable
} Step;

typedef struct {
    const Step *steps;
    size_t count; // 0 if there is no expression
    const uint32_t *list;
    size_t list_count;
    uint32_t largest_listed;
} Expression;

// Accesses are numbered by `i`: through the threads of a block, then its loop, then the blocks.
typedef struct {
    unsigned threads, loops;
    uint64_t count;
} Grid;

MB_HOST_DEVICE unsigned operand_count(Operator op) {
    return op < OP_HASH ? 0 : op < OP_MULTIPLY ? 1 : op < OP_CHOOSE ? 2 : 3;
}

MB_HOST_DEVICE void set_variables(Grid grid, uint64_t i, int64_t *variables) {
    uint64_t round = i / grid.threads, tid = i - round * grid.threads;
    variables[VAR_LANE] = (int64_t)(tid % MB_WARP_THREADS);
    variables[VAR_WARP] = (int64_t)(tid / MB_WARP_THREADS);
    variables[VAR_TID] = (int64_t)tid;
    variables[VAR_BLOCK] = (uint32_t)round / grid.loops;
    variables[VAR_I] = (int64_t)i;
    variables[VAR_K] = (uint32_t)round % grid.loops;
}

// MurmurHash3's finalizer. The result has 31 bits, so that what follows can work on 32.
#define HASH_START 0x9E3779B9U
#define HASH_FIRST_FACTOR 0x85EBCA6BU
#define HASH_SECOND_FACTOR 0xC2B2AE35U
MB_HOST_DEVICE int64_t index_hash(int64_t number) {
    uint32_t bits = ((uint32_t)number ^ (uint32_t)((uint64_t)number >> 32)) + HASH_START;
    bits = (bits ^ bits >> 16) * HASH_FIRST_FACTOR;
    bits = (bits ^ bits >> 13) * HASH_SECOND_FACTOR;
    return (bits ^ bits >> 16) >> 1;
}

// What C leaves undefined gives some number here, as it may lie in a branch that is not chosen.
MB_HOST_DEVICE int64_t apply_operator(Operator op, int64_t a, int64_t b) {
    switch (op) {
    case OP_MULTIPLY:
        return (int64_t)((uint64_t)a * (uint64_t)b);
    case OP_DIVIDE:
        return b == 0 || b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b;
    case OP_REMAINDER:
        return b == 0 || b == -1 ? 0 : a % b;
    case OP_ADD:
        return (int64_t)((uint64_t)a + (uint64_t)b);
    case OP_SUBTRACT:
        return (int64_t)((uint64_t)a - (uint64_t)b);
    case OP_SHIFT_LEFT:
        return (int64_t)((uint64_t)a << (b & 63));
    case OP_SHIFT_RIGHT:
        return a >> (b & 63);
    case OP_AND:
        return a & b;
    case OP_XOR:
        return a ^ b;
    case OP_OR:
        return a | b;
    case OP_MIN:
        return a < b ? a : b;
    case OP_MAX:
        return a > b ? a : b;
    case OP_LESS:
        return a < b;
    case OP_AT_MOST:
        return a <= b;
    case OP_GREATER:
        return a > b;
    case OP_AT_LEAST:
        return a >= b;
    case OP_EQUAL:
        return a == b;
    default:
        return a != b;
    }
}

// The step's result, from its operands.
MB_HOST_DEVICE int64_t take_step(const Expression *expression, Step step, const int64_t *operands,
                                 const int64_t *variables) {
    switch (step.op) {
    case OP_NUMBER:
        return step.value;
    case OP_VARIABLE:
        return variables[step.value];
    case OP_HASH:
        return index_hash(operands[0]);
    case OP_LISTED:
        return expression->list[operands[0]];
    case OP_CHOOSE:
        return operands[0] ? operands[1] : operands[2];
    default:
        return apply_operator(step.op, operands[0], operands[1]);
    }
}
