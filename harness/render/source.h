// The source of the built-in kernels, which the program holds.
#pragma once

#include "harness/results/rows.h"

bool is_built_in(const Row *row);

typedef struct {
    const char *path, *text; // NULL if there is none
} Excerpt;

// The row's kernel, with what it uses of the same file. For a row that names none that is known,
// its experiment's whole file.
Excerpt kernel_source(const Row *row);
