// cmocka with the headers that it needs before it, and two assertions that it lacks.
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define UNIT_TEST(name) static void name(void **cmocka_state __attribute__((unused)))

#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        double actual_value = (actual);                                                            \
        if (!(fabs(actual_value - (expected)) <= (tolerance))) {                                   \
            fail_msg("%s is %.9g, not %.9g", #actual, actual_value, (double)(expected));           \
        }                                                                                          \
    } while (0)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part)) {                                                                 \
            fail_msg("\"%s\" is not in \"%s\"", part, text);                                       \
        }                                                                                          \
    } while (0)
