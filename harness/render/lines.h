// Sentences on a terminal.
#pragma once

#include "harness/support/list.h"

#include <stdio.h>

enum { LINE_COLUMNS = 100 };

// Prints the lines of `text`, each behind `lead` and broken at spaces to fit LINE_COLUMNS.
void print_wrapped(FILE *out, const char *lead, const char *text);
void print_lines(FILE *out, const char *lead, const List *lines);
