// Reads an index expression, by precedence climbing.
#include "harness/pattern/expression.h"

#include "harness/support/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

const char *const variable_names[VARIABLES] = {"lane", "warp", "tid", "block", "i", "k"};

enum { OR_ELSE = 1, AND_ALSO };

// Longer signs come before those that they start with.
static const struct {
    const char *sign;
    int precedence;
    Operator op;
} binary_operators[] = {
    {"||", OR_ELSE},          {"&&", AND_ALSO},          {"==", 6, OP_EQUAL},
    {"!=", 6, OP_UNEQUAL},    {"<=", 7, OP_AT_MOST},     {">=", 7, OP_AT_LEAST},
    {"<<", 8, OP_SHIFT_LEFT}, {">>", 8, OP_SHIFT_RIGHT}, {"|", 3, OP_OR},
    {"^", 4, OP_XOR},         {"&", 5, OP_AND},          {"<", 7, OP_LESS},
    {">", 7, OP_GREATER},     {"+", 9, OP_ADD},          {"-", 9, OP_SUBTRACT},
    {"*", 10, OP_MULTIPLY},   {"/", 10, OP_DIVIDE},      {"%", 10, OP_REMAINDER},
};

static const struct {
    const char *name;
    Operator op;
} functions[] = {{"min", OP_MIN}, {"max", OP_MAX}, {"hash", OP_HASH}, {"list", OP_LISTED}};

typedef struct {
    const char *text, *at;
    Expression *expression;
    Step *steps;
    unsigned nesting, stacked;
    Problem *problem;
} Parser;

static bool refuse(const Parser *parser, const char *cause) {
    enum { SHOWN_BEFORE = 60, SHOWN = 90 };
    int column = (int)(parser->at - parser->text);
    int first = column > SHOWN_BEFORE ? column - SHOWN_BEFORE : 0;
    char *shown = make_printable(pool_text("%.*s", SHOWN, parser->text + first));
    return problem_set(parser->problem, "at column %d of the index: %s\n  %s\n  %*s^", column + 1,
                       cause, shown, column - first, "");
}

static bool refuse_nesting(const Parser *parser) {
    return refuse(parser, phrase("it is nested too deeply. The limit is %d levels, with %d values "
                                 "waiting",
                                 DEEPEST_NESTING, MOST_STACKED)
                              .text);
}

static bool sees(Parser *parser, const char *sign) {
    while (isspace((unsigned char)*parser->at)) {
        parser->at++;
    }
    return strncmp(parser->at, sign, strlen(sign)) == 0;
}

static bool take(Parser *parser, const char *sign) {
    bool is_there = sees(parser, sign);
    parser->at += is_there ? strlen(sign) : 0;
    return is_there;
}

static bool require(Parser *parser, const char *sign) {
    return take(parser, sign) || refuse(parser, phrase("'%s' is expected here", sign).text);
}

static bool add_step(Parser *parser, Operator op, int64_t value) {
    size_t count = parser->expression->count++;
    parser->steps = pool_grow(parser->steps, count, sizeof(Step));
    parser->steps[count] = (Step){op, value};
    parser->stacked += 1 - operand_count(op);
    return parser->stacked <= MOST_STACKED || refuse_nesting(parser);
}

static bool apply_with(Parser *parser, Operator op, int64_t number) {
    return add_step(parser, OP_NUMBER, number) && add_step(parser, op, 0);
}

static bool read_number(Parser *parser) {
    char *end;
    errno = 0;
    int64_t number = strtoll(parser->at, &end, 0);
    end += strspn(end, "lL");
    if (*end == 'u' || *end == 'U') {
        return refuse(parser, "an index is worked out with signs, so leave out the u");
    }
    if (errno || strspn(end, NAME_LETTERS)) {
        return refuse(parser, errno ? "this number overflows 64 bits"
                                    : "this is no integer as C writes it");
    }
    parser->at = end;
    return add_step(parser, OP_NUMBER, number);
}

// NOLINTBEGIN(misc-no-recursion): no deeper than DEEPEST_NESTING allows
static bool read_choice(Parser *parser);

static bool read_call(Parser *parser, Operator op) {
    bool ok = require(parser, "(") && read_choice(parser);
    ok = ok && (operand_count(op) == 1 || (require(parser, ",") && read_choice(parser)));
    return ok && require(parser, ")") && add_step(parser, op, 0);
}

static bool read_name(Parser *parser) {
    size_t length = strspn(parser->at, NAME_LETTERS);
    const char *name = pool_text("%.*s", (int)length, parser->at);
    List known = {0};
    for (size_t i = 0; i < VARIABLES + COUNT_OF(functions) - !parser->expression->list; i++) {
        list_add_once(&known, i < VARIABLES ? variable_names[i] : functions[i - VARIABLES].name);
    }
    size_t found = list_find(&known, name);
    if (found == known.count) {
        Problem cause;
        problem_unknown_name(&cause, "name", phrase("%.40s", name).text, known.items, known.count);
        return refuse(parser, cause.text);
    }
    parser->at += length;
    return found < VARIABLES ? add_step(parser, OP_VARIABLE, (int64_t)found)
                             : read_call(parser, functions[found - VARIABLES].op);
}

static bool nest(Parser *parser, bool (*read)(Parser *parser)) {
    bool ok = ++parser->nesting > DEEPEST_NESTING + 1 ? refuse_nesting(parser) : read(parser);
    parser->nesting--;
    return ok;
}

static bool read_operand(Parser *parser) {
    if (take(parser, "(")) {
        return read_choice(parser) && require(parser, ")");
    }
    if (take(parser, "+")) {
        return nest(parser, read_operand);
    }
    if (take(parser, "-")) {
        return nest(parser, read_operand) && apply_with(parser, OP_MULTIPLY, -1);
    }
    if (take(parser, "~")) {
        return nest(parser, read_operand) && apply_with(parser, OP_XOR, -1);
    }
    if (take(parser, "!")) {
        return nest(parser, read_operand) && apply_with(parser, OP_EQUAL, 0);
    }
    int first = (unsigned char)*parser->at;
    return isdigit(first) ? read_number(parser)
           : isalpha(first) || first == '_'
               ? read_name(parser)
               : refuse(parser, "a number, a name or '(' is expected here");
}

// a && b is a ? b != 0 : 0, and a || b is a ? 1 : b != 0.
static bool read_operations(Parser *parser, int least_precedence) {
    bool ok = read_operand(parser);
    while (ok) {
        size_t i = 0;
        while (i < COUNT_OF(binary_operators) && !sees(parser, binary_operators[i].sign)) {
            i++;
        }
        if (i == COUNT_OF(binary_operators) || binary_operators[i].precedence < least_precedence) {
            break;
        }
        int precedence = binary_operators[i].precedence;
        take(parser, binary_operators[i].sign);
        ok = (precedence != OR_ELSE || add_step(parser, OP_NUMBER, 1)) &&
             read_operations(parser, precedence + 1);
        if (precedence > AND_ALSO) {
            ok = ok && add_step(parser, binary_operators[i].op, 0);
        } else {
            ok = ok && apply_with(parser, OP_UNEQUAL, 0) &&
                 (precedence == OR_ELSE || add_step(parser, OP_NUMBER, 0)) &&
                 add_step(parser, OP_CHOOSE, 0);
        }
    }
    return ok;
}

static bool read_branches(Parser *parser) {
    return read_operations(parser, OR_ELSE) &&
           (!take(parser, "?") || (read_choice(parser) && require(parser, ":") &&
                                   read_choice(parser) && add_step(parser, OP_CHOOSE, 0)));
}

static bool read_choice(Parser *parser) {
    return nest(parser, read_branches);
}
// NOLINTEND(misc-no-recursion)

bool expression_parse(Expression *expression, const char *text, Problem *problem) {
    if (strlen(text) > LONGEST_EXPRESSION) {
        return problem_set(problem, "an index has %zu characters, and the limit is %d",
                           strlen(text), LONGEST_EXPRESSION);
    }
    Parser parser = {text, text, expression, .problem = problem};
    expression->count = 0;
    const char *change = strstr(text, "++") ? strstr(text, "++") : strstr(text, "--");
    if (change) {
        return refuse(&(Parser){text, change, .problem = problem}, "an index has no ++ or --");
    }
    bool ok = read_choice(&parser) &&
              (!*parser.at || refuse(&parser, *parser.at == ')' ? "this ')' has no '('"
                                                                : "an operator is expected here"));
    expression->steps = parser.steps;
    return ok;
}
