// A seeded fuzzer, which is meant for the sanitizers. Any text is refused or gives an expression
// whose values lie within its bounds.
#include "harness/pattern/pattern.h"
#include "tests/unit.h"

#include <string.h>

static uint64_t draw(uint64_t below) {
    static uint64_t count;
    return mb_random_bits(1, count++) % below;
}

static const char *pick(const char *words) {
    List list = list_split(words, " ");
    return list.items[draw(list.count)];
}

// NOLINTNEXTLINE(misc-no-recursion): `depth` falls
static const char *sound_text(unsigned depth) {
    if (!depth) {
        return pick(
            "lane warp tid block i k 0 1 2 3 7 32 63 64 1000 0x7fffffff 9223372036854775807");
    }
    const char *a = sound_text((unsigned)draw(depth)), *b = sound_text((unsigned)draw(depth));
    switch (draw(8)) {
    case 0:
        return pool_text("%s(%s)", pick("- ~ ! hash"), a);
    case 1:
        return pool_text("%s(%s,%s)", pick("min max"), a, b);
    case 2:
        return pool_text("(%s?%s:%s)", a, b, sound_text((unsigned)draw(depth)));
    default:
        return pool_text("(%s %s %s)", a, pick("+ - - * / % << >> & | ^ < <= > >= == != && ||"), b);
    }
}

static const char *damaged(const char *text) {
    int place = (int)draw(strlen(text));
    const char *insert =
        draw(3) ? pick("( ) ((((((((((( , ? : - . x 09 list( \xff \x1b = 1e9 %s") : "";
    return pool_text("%.*s%s%s", place, text, insert, text + place + draw(2));
}

static void check_bounds(const Expression *expression, const char *text) {
    Grid grid = {32 * (1 + (unsigned)draw(4)), 1 + (unsigned)draw(5)};
    uint64_t first = draw(1U << draw(24)), rounds = 1 + draw(1U << draw(12));
    Interval ranges[VARIABLES];
    bound_variables(grid, first, first + rounds - 1, ranges);
    Interval bound = expression_bound(expression, ranges);
    for (int i = 0; i < 16; i++) {
        int64_t variables[VARIABLES], value;
        set_variables(grid, first * grid.threads + draw(rounds * grid.threads), variables);
        const char *fault = expression_evaluate(expression, variables, &value);
        if (fault ? !bound.may_fail : value < bound.low || value > bound.high) {
            fail_msg("%s is outside its bounds", text);
        }
    }
}

UNIT_TEST(any_text_is_refused_or_stays_within_its_bounds) {
    size_t refused = 0, tries = 30000;
    for (size_t i = 0; i < tries; i++) {
        Pool pool;
        pool_begin(&pool);
        const char *text = sound_text(1 + (unsigned)draw(5));
        text = i % 2 ? damaged(text) : text;
        Expression expression = {0};
        Problem problem = {""};
        if (expression_parse(&expression, text, &problem)) {
            check_bounds(&expression, text);
        } else {
            assert_true(i % 2 && strstr(problem.text, "at column") && is_utf8(problem.text));
            refused++;
        }
        pool_end(&pool);
    }
    assert_in_range(refused, tries / 4, tries / 2);
}

UNIT_TEST(a_request_of_a_damaged_file_is_refused_or_drawn) {
    size_t drawn = 0;
    for (int i = 0; i < 4000; i++) {
        Pool pool;
        pool_begin(&pool);
        Request request = {{(Space)draw(2), (Operation)draw(3), 4U << draw(3)}, MB_WARP_THREADS};
        for (unsigned lane = 0; lane < MB_WARP_THREADS; lane++) {
            request.addresses[lane] = draw(1ULL << draw(60)) * request.access.bytes;
        }
        if (request_parse(&request, damaged(request_format(&request)))) {
            assert_in_range(request_picture(&request).count, 1, request_cost(&request).actual);
            drawn++;
        }
        pool_end(&pool);
    }
    assert_in_range(drawn, 100, 3900);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_text_is_refused_or_stays_within_its_bounds),
        cmocka_unit_test(a_request_of_a_damaged_file_is_refused_or_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
