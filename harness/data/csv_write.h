// Writes RFC 4180 CSV. Errors stay on the stream, for the caller to check once.
#pragma once

#include "harness/data/row.h"

#include <stdio.h>

// One field, quoted if need be, and behind a ' if a spreadsheet would run it.
void csv_write_text(FILE *out, const char *text);

// Whole numbers exactly, others to six digits, NaN as an empty field.
void csv_write_number(FILE *out, double number);

void csv_write_header(FILE *out);
void csv_write_row(FILE *out, const Row *row);
