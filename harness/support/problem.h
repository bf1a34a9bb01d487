// An error as a value: a function that can fail returns false and leaves the cause in a Problem.
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

typedef struct {
    char text[1024];
} Problem;

// Always returns false, so that a caller can write `return problem_set(...)`.
bool problem_set(Problem *problem, const char *format, ...) PRINTF_LIKE(2);
