#include "harness/data/csv_write.h"

#include <math.h>
#include <string.h>

void csv_write_text(FILE *out, const char *text) {
    // Semicolons and tabs are quoted too: some spreadsheets split on them whatever the separator.
    // Spaces at either end would otherwise be trimmed.
    bool quoted =
        *text && (strpbrk(text, ",;\t\"\r\n") || *text == ' ' || text[strlen(text) - 1] == ' ');
    if (quoted) {
        fputc('"', out);
    }
    if (*text && strchr("=+-@'\t\r", *text)) {
        fputc('\'', out);
    }
    for (; *text; text++) {
        if (*text == '"') {
            fputc('"', out);
        }
        fputc(*text, out);
    }
    if (quoted) {
        fputc('"', out);
    }
}

void csv_write_number(FILE *out, double number) {
    if (isfinite(number)) {
        fprintf(out, number == floor(number) && fabs(number) < 1e15 ? "%.0f" : "%.6g", number);
    }
}

void csv_write_header(FILE *out) {
    for (size_t i = 0; i < result_column_count; i++) {
        fprintf(out, "%s%s", i ? "," : "", result_columns[i].name);
    }
    fputc('\n', out);
}

void csv_write_row(FILE *out, const Row *row) {
    for (size_t i = 0; i < result_column_count; i++) {
        const Column *column = &result_columns[i];
        if (i) {
            fputc(',', out);
        }
        if (column->is_text) {
            csv_write_text(out, row_text(row, column));
        } else {
            csv_write_number(out, row_number(row, column));
        }
    }
    fputc('\n', out);
}
