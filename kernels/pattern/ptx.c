#include "kernels/pattern/ptx.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#define AT(member) offsetof(KernelArguments, member)

typedef struct {
    FILE *out;
    const Pattern *pattern;
    unsigned in_flight;
    bool only_indices;
    Interval bounds[VARIABLES];
} Writer;

static void PRINTF_LIKE(2) put(const Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(writer->out, format, arguments);
    va_end(arguments);
    fputs(";\n", writer->out);
}

// The index. Each step's value has a register of 64 bits, but a step works on 32 where its bounds
// allow that, and without a sign if it has none. The compiler then drops the upper halves.

typedef struct {
    Phrase name;
    Interval bound;
    bool varies; // between the accesses of a thread
} Value;

static void put_hash(const Writer *writer, const char *result, const char *operand) {
    put(writer, "mov.b64 {%%a, %%b}, %s; xor.b32 %%a, %%a, %%b; add.u32 %%a, %%a, %u", operand,
        HASH_START);
    const uint32_t factors[] = {HASH_FIRST_FACTOR, HASH_SECOND_FACTOR, 1}, shifts[] = {16, 13, 16};
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        put(writer, "shr.u32 %%b, %%a, %u; xor.b32 %%a, %%a, %%b; mul.lo.u32 %%a, %%a, %u",
            shifts[i], factors[i]);
    }
    put(writer, "shr.u32 %%a, %%a, 1; cvt.u64.u32 %s, %%a", result);
}

// By a shift, or a multiplication with the reciprocal (Granlund and Montgomery). nvcc would do
// this, but the driver's compiler does not.
static void put_constant_division(const Writer *writer, Operator op, Value dividend,
                                  int64_t divisor, const char *result) {
    const char *a = dividend.name.text;
    int shift = divisor > 1 ? 64 - __builtin_clzll((uint64_t)divisor - 1) : 0;
    if (divisor < 2 || !(divisor & (divisor - 1))) {
        put(writer, "%s %s, %s, %" PRId64, op == OP_DIVIDE ? "shr.u64" : "and.b64", result, a,
            op == OP_DIVIDE ? shift : divisor - 1);
        return;
    }
    int bits = dividend.bound.high <= INT32_MAX && divisor <= INT32_MAX ? 32 : 64;
    uint64_t reciprocal =
        (uint64_t)(((__uint128_t)1 << (bits - 1 + shift)) / (uint64_t)divisor + 1);
    const char *number = bits == 32 ? "%a" : a, *value = bits == 32 ? "%b" : "%at";
    put(writer, "cvt.u32.u64 %%a, %s; mul.hi.u%d %s, %s, %" PRIu64 "U; shr.u%d %s, %s, %d", a, bits,
        value, number, reciprocal, bits, value, value, shift - 1);
    if (op == OP_REMAINDER) {
        put(writer, "mad.lo.s%d %s, %s, %" PRId64 ", %s", bits, value, value, -divisor, number);
    }
    put(writer, "cvt.u64.u%d %s, %s", bits, result, value);
}

static void put_operator(const Writer *writer, Operator op, const Value *operands, Value result) {
    static const char *const names[] = {
        [OP_MULTIPLY] = "mul.lo", [OP_DIVIDE] = "div",   [OP_REMAINDER] = "rem",
        [OP_ADD] = "add",         [OP_SUBTRACT] = "sub", [OP_SHIFT_LEFT] = "shl",
        [OP_SHIFT_RIGHT] = "shr", [OP_AND] = "and",      [OP_XOR] = "xor",
        [OP_OR] = "or",           [OP_MIN] = "min",      [OP_MAX] = "max",
        [OP_LESS] = "lt",         [OP_AT_MOST] = "le",   [OP_GREATER] = "gt",
        [OP_AT_LEAST] = "ge",     [OP_EQUAL] = "eq",     [OP_UNEQUAL] = "ne"};
    bool is_signed = false, fits_signed = true, fits_unsigned = true;
    for (int i = 0; i < 3; i++) {
        Interval bound = i < 2 ? operands[i].bound : result.bound;
        is_signed |= bound.low < 0;
        fits_signed &= bound.low >= INT32_MIN && bound.high <= INT32_MAX;
        fits_unsigned &= bound.high <= UINT32_MAX;
    }
    bool is_narrow = is_signed ? fits_signed : fits_unsigned;
    bool is_bits = op == OP_SHIFT_LEFT || (op >= OP_AND && op <= OP_OR);
    bool is_shift = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
    char sign = is_signed ? 's' : 'u';
    Phrase type = phrase("%c%d", is_bits ? 'b' : sign, is_narrow ? 32 : 64);
    const char *a = is_narrow ? "%a" : operands[0].name.text;
    const char *b = is_narrow || is_shift ? "%b" : operands[1].name.text;
    put(writer, "cvt.u32.u64 %%a, %s; cvt.u32.u64 %%b, %s", operands[0].name.text,
        operands[1].name.text);
    if (op >= OP_LESS) {
        put(writer, "setp.%s.%s %%p, %s, %s; selp.u64 %s, 1, 0, %%p", names[op], type.text, a, b,
            result.name.text);
    } else if (is_narrow) {
        put(writer, "%s.%s %%a, %%a, %s; cvt.%c64.%c32 %s, %%a", names[op], type.text, b, sign,
            sign, result.name.text);
    } else {
        put(writer, "%s.%s %s, %s, %s", names[op], type.text, result.name.text, a, b);
    }
}

static void put_step(const Writer *writer, const Expression *expression, Step step,
                     const Value *operands, Value result) {
    const char *name = result.name.text;
    if (step.op == OP_NUMBER) {
        put(writer, "mov.s64 %s, %" PRId64, name, step.value);
    } else if (step.op == OP_VARIABLE) {
        put(writer, "mov.s64 %s, %%var_%s", name, variable_names[step.value]);
    } else if (step.op == OP_HASH) {
        put_hash(writer, name, operands[0].name.text);
    } else if (step.op == OP_LISTED) { // a thread past the last access must stay inside the list
        put(writer,
            "cvt.u32.u64 %%a, %s; min.u32 %%a, %%a, %zu; mad.wide.u32 %%at, %%a, 4, %%list; "
            "ld.global.nc.u32 %%a, [%%at]; cvt.u64.u32 %s, %%a",
            operands[0].name.text, expression->list_count - 1, name);
    } else if (step.op == OP_CHOOSE) {
        put(writer, "setp.ne.s64 %%p, %s, 0; selp.s64 %s, %s, %s, %%p", operands[0].name.text, name,
            operands[1].name.text, operands[2].name.text);
    } else if ((step.op == OP_DIVIDE || step.op == OP_REMAINDER) && operands[0].bound.low >= 0 &&
               operands[1].bound.low > 0 && operands[1].bound.low == operands[1].bound.high) {
        put_constant_division(writer, step.op, operands[0], operands[1].bound.low, name);
    } else {
        put_operator(writer, step.op, operands, result);
    }
}

// Writes the steps that vary, or else those that a thread needs to take only once. The value ends
// up in %PREFIX<the last step>.
static void put_expression(const Writer *writer, const Expression *expression, const char *prefix,
                           bool varying) {
    Value stack[MOST_STACKED + 2] = {0}, *top = stack;
    for (size_t i = 0; i < expression->count; i++, top++) {
        Step step = expression->steps[i];
        top -= operand_count(step.op);
        Interval bounds[] = {top[0].bound, top[1].bound, top[2].bound};
        Value result = {phrase("%%%s%zu", prefix, i),
                        bound_step(expression, step, bounds, writer->bounds),
                        step.op == OP_VARIABLE && step.value > VAR_TID};
        for (unsigned j = 0; j < operand_count(step.op); j++) {
            result.varies |= top[j].varies;
        }
        if (result.varies == varying) {
            put_step(writer, expression, step, top, result);
        }
        *top = result;
    }
}

static void put_expressions(const Writer *writer, bool varying) {
    put_expression(writer, &writer->pattern->index, "index", varying);
    put_expression(writer, &writer->pattern->source, "source", varying);
}

// The accesses.

static const char *type_of(unsigned bytes) {
    return bytes == 1   ? "u8"
           : bytes == 2 ? "u16"
           : bytes == 4 ? "u32"
           : bytes == 8 ? "v2.u32"
                        : "v4.u32";
}

static unsigned words_of(unsigned bytes) {
    return (bytes + 3) / 4;
}

static Phrase registers_of(unsigned slot, unsigned words) {
    Phrase list = phrase("{%%word%u", 4 * slot);
    for (unsigned i = 1; i < words; i++) {
        list = phrase("%s, %%word%u", list.text, 4 * slot + i);
    }
    return phrase("%s}", list.text);
}

static void put_indices(const Writer *writer, unsigned slot) {
    const Pattern *pattern = writer->pattern;
    put(writer, "add.u32 %%a, %%round, %u; setp.lt.u32 %%is_made%u, %%a, %%own_rounds", slot, slot);
    if (pattern->grid.count <= UINT32_MAX) {
        put(writer, "mad.lo.u32 %%b, %%a, %u, %%thread; cvt.u64.u32 %%var_i, %%b",
            pattern->grid.threads);
    } else {
        put(writer, "mad.wide.u32 %%var_i, %%a, %u, %%var_tid", pattern->grid.threads);
    }
    put(writer, "cvt.u64.u32 %%wide, %%a");
    Value round = {{"%wide"}, {0, INT32_MAX}};
    put_constant_division(writer, OP_DIVIDE, round, pattern->grid.loops, "%var_block");
    put_constant_division(writer, OP_REMAINDER, round, pattern->grid.loops, "%var_k");
    put(writer, "cvt.u32.u64 %%number%u, %%var_i", slot);
    put_expressions(writer, true);
    put(writer, "mov.s64 %%element%u, %%index%zu", slot, pattern->index.count - 1);
    if (pattern->source.count) {
        put(writer, "mov.s64 %%element%u, %%source%zu", MOST_IN_FLIGHT + slot,
            pattern->source.count - 1);
    }
}

// Leaves in %at the address of an element of the array whose address lies at that argument.
static void put_address(const Writer *writer, unsigned element, size_t argument) {
    const Pattern *pattern = writer->pattern;
    uint64_t span = element < MOST_IN_FLIGHT ? pattern->span_bytes : pattern->source_span_bytes;
    put(writer, "ld.param.u64 %%at, [arguments + %zu]", argument);
    if (span / pattern->access.bytes <= UINT32_MAX) {
        put(writer, "cvt.u32.u64 %%a, %%element%u; mad.wide.u32 %%at, %%a, %u, %%at", element,
            pattern->access.bytes);
    } else {
        put(writer, "mad.lo.u64 %%at, %%element%u, %u, %%at", element, pattern->access.bytes);
    }
}

static void put_load(const Writer *writer, unsigned slot, const char *guard) {
    const Pattern *pattern = writer->pattern;
    unsigned bytes = pattern->access.bytes;
    size_t own = slot * sizeof(uint64_t);
    for (unsigned i = 0; i < 4; i++) {
        put(writer, "mov.u32 %%word%u, 0", 4 * slot + i);
    }
    if (writer->only_indices) {
        put(writer, "xor.b64 %%at, %%element%u, %%element%u; %s cvt.u32.u64 %%word%u, %%at", slot,
            MOST_IN_FLIGHT + slot, guard, 4 * slot);
    } else if (pattern->access.space == IN_TEXTURE) {
        put(writer,
            "ld.param.u64 %%at, [arguments + %zu]; cvt.u32.u64 %%a, %%element%u; "
            "%s tex.1d.v4.u32.s32 %s, [%%at, {%%a}]",
            AT(arrays) + own, slot, guard, registers_of(slot, 4).text);
    } else if (pattern->access.op == LOAD || pattern->source.count) {
        bool is_source = pattern->source.count;
        put_address(writer, slot + is_source * MOST_IN_FLIGHT,
                    (is_source ? AT(sources) : AT(arrays)) + own);
        put(writer, "%s ld.global.%s %s, [%%at]", guard, type_of(bytes),
            registers_of(slot, words_of(bytes)).text);
    } else {
        for (unsigned i = 0; i < words_of(bytes); i++) {
            put(writer, "mad.lo.u32 %%word%u, %%number%u, %u, %%seed", 4 * slot + i, slot,
                STORED_FACTOR);
        }
    }
}

static void put_use(const Writer *writer, unsigned slot, const char *guard) {
    Access access = writer->pattern->access;
    if (writer->only_indices || access.op == LOAD) {
        for (unsigned i = 1; i < words_of(access.bytes); i++) {
            put(writer, "add.u32 %%word%u, %%word%u, %%word%u", 4 * slot, 4 * slot, 4 * slot + i);
        }
        // Only the first of a batch can be of round 0.
        put(writer, "%s.u32 %%a, %%round, %u; mad.lo.u32 %%sum, %%word%u, %%a, %%sum",
            slot ? "add" : "max", slot ? slot : 1, 4 * slot);
        return;
    }
    Phrase words = registers_of(slot, words_of(access.bytes));
    if (access.op == ATOMIC) { // the compiler would merge lanes that it knows to share an address
        put(writer, "add.u64 %%element%u, %%element%u, %%nothing", slot, slot);
    }
    put_address(writer, slot, AT(arrays) + slot * sizeof(uint64_t));
    if (access.op == STORE) {
        put(writer, "%s st.global.%s [%%at], %s", guard, type_of(access.bytes), words.text);
    } else if (is_exchange(access)) {
        put(writer,
            "{ .reg .b128 %%both; mov.b64 %%wide, %s; mov.b128 %%both, {%%wide, %%wide}; "
            "%s atom.global.exch.b128 %%both, [%%at], %%both; } mov.u32 %%a, 0",
            registers_of(slot, 2).text, guard);
    } else {
        put(writer, "cvt.u64.u32 %%wide, %%word%u; %s red.global.add.u%u [%%at], %s", 4 * slot,
            guard, 8 * access.bytes,
            access.bytes == 8 ? "%wide" : phrase("%%word%u", 4 * slot).text);
    }
}

// All loads come before the first use. Only the last accesses of the grid need a guard.
static void put_batch(const Writer *writer, bool is_guarded) {
    for (unsigned slot = 0; slot < writer->in_flight; slot++) {
        put_indices(writer, slot);
    }
    for (unsigned i = 0; i < 2 * writer->in_flight; i++) {
        unsigned slot = i % writer->in_flight;
        Phrase guard = is_guarded ? phrase("@%%is_made%u", slot) : no_phrase;
        (i == slot ? put_load : put_use)(writer, slot, guard.text);
    }
}

static void put_start(const Writer *writer) {
    const Pattern *pattern = writer->pattern;
    Grid grid = pattern->grid;
    put(writer, ".reg .pred %%p, %%is_made<%d>; .reg .b32 %%number<%d>", MOST_IN_FLIGHT,
        MOST_IN_FLIGHT);
    put(writer,
        ".reg .b32 %%a, %%b, %%thread, %%seed, %%sum, %%round, %%end, %%own_rounds, %%word<%d>",
        4 * MOST_IN_FLIGHT);
    put(writer,
        ".reg .b64 %%at, %%wide, %%list, %%nothing, %%element<%d>, %%index<%zu>, %%source<%zu>",
        2 * MOST_IN_FLIGHT, pattern->index.count, pattern->source.count + 1);
    for (Variable variable = 0; variable < VARIABLES; variable++) {
        put(writer, ".reg .b64 %%var_%s", variable_names[variable]);
    }
    for (unsigned slot = 0; slot < MOST_IN_FLIGHT; slot++) {
        put(writer, "mov.u64 %%element%u, 0", MOST_IN_FLIGHT + slot);
    }
    put(writer, "mov.u32 %%sum, 0; mov.u32 %%thread, %%tid.x; cvt.u64.u32 %%var_tid, %%thread");
    put(writer, "and.b64 %%var_lane, %%var_tid, 31; shr.u64 %%var_warp, %%var_tid, 5");
    put(writer, "ld.param.u64 %%list, [arguments + %zu]", AT(list));
    put(writer, "ld.param.u32 %%seed, [arguments + %zu]", AT(seed));
    put(writer, "ld.param.u32 %%a, [arguments + %zu]; and.b32 %%a, %%a, %%thread", AT(zero));
    put(writer, "cvt.u64.u32 %%nothing, %%a");
    put(writer, "ld.param.u32 %%b, [arguments + %zu]; mov.u32 %%a, %%ctaid.x", AT(rounds));
    put(writer, "mul.lo.u32 %%round, %%a, %%b; add.u32 %%end, %%round, %%b");
    uint64_t whole_rounds = grid.count / grid.threads;
    put(writer,
        "setp.lt.u32 %%p, %%thread, %u; selp.u32 %%own_rounds, %" PRIu64 ", %" PRIu64 ", %%p",
        (unsigned)(grid.count % grid.threads), whole_rounds + 1, whole_rounds);
    put_expressions(writer, false);
}

// As add_to_checksum of <membench/device.cuh>.
static void put_checksum(const Writer *writer, int sm_version) {
    put_hash(writer, "%wide", "%var_tid");
    put(writer, "cvt.u32.u64 %%a, %%wide; mul.lo.u32 %%sum, %%sum, %%a");
    for (int distance = 16; sm_version < 80 && distance; distance /= 2) {
        put(writer, "shfl.sync.down.b32 %%a, %%sum, %d, 31, -1; add.u32 %%sum, %%sum, %%a",
            distance);
    }
    if (sm_version >= 80) {
        put(writer, "redux.sync.add.u32 %%sum, %%sum, -1");
    }
    put(writer, "mov.u32 %%a, %%ctaid.x; mad.lo.u32 %%a, %%a, %u, %%thread; shr.u32 %%a, %%a, 5",
        writer->pattern->grid.threads);
    put(writer, "and.b32 %%a, %%a, %d; ld.param.u64 %%at, [arguments + %zu]", MB_CHECKSUM_SLOTS - 1,
        AT(checksum));
    put(writer, "mad.wide.u32 %%at, %%a, %zu, %%at; setp.eq.u64 %%p, %%var_lane, 0",
        MB_CHECKSUM_SLOT_WORDS * sizeof(uint32_t));
    put(writer, "@%%p red.global.add.u32 [%%at], %%sum");
}

char *write_kernel(const Pattern *pattern, unsigned in_flight, bool only_indices, int sm_version) {
    char *text;
    size_t bytes;
    Grid grid = pattern->grid;
    Writer writer = {must_have(open_memstream(&text, &bytes)), pattern, in_flight, only_indices};
    bound_variables(grid, 0, (grid.count - 1) / grid.threads, writer.bounds);
    // The oldest that has the instructions, so that any driver takes it.
    fprintf(writer.out,
            ".version %s\n.target sm_%d\n.address_size 64\n"
            ".visible .entry access(.param .align 8 .b8 arguments[%zu]) .maxntid %u {\n",
            is_exchange(pattern->access) ? "8.3" : "7.0",
            is_exchange(pattern->access) ? 90
            : sm_version < 80            ? 75
                                         : 80,
            sizeof(KernelArguments), grid.threads);
    put_start(&writer);
    put(&writer,
        "next: add.u32 %%a, %%round, %u; setp.gt.u32 %%p, %%a, %" PRIu64 "; @%%p bra.uni last",
        in_flight, grid.count / grid.threads);
    put_batch(&writer, false);
    put(&writer, "add.u32 %%round, %%round, %u; setp.lt.u32 %%p, %%round, %%end", in_flight);
    put(&writer, "@%%p bra.uni next; bra.uni done");
    fputs("last:\n", writer.out);
    put_batch(&writer, true);
    fputs("done:\n", writer.out);
    if (only_indices || pattern->access.op == LOAD) {
        put_checksum(&writer, sm_version);
    }
    fputs("ret;\n}\n", writer.out);
    fclose(writer.out);
    return text;
}
