#include "harness/data/row.h"

#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <math.h>
#include <string.h>

#define TEXT_COLUMN(name) TEXT_COLUMN_OF(name),
#define NUMBER_COLUMN(name) NUMBER_COLUMN_OF(name),
const Column result_columns[] = {RESULT_COLUMNS(TEXT_COLUMN, NUMBER_COLUMN)};
const size_t result_column_count = COUNT_OF(result_columns);

const Column status_columns[] = {STATUS_COLUMNS(NUMBER_COLUMN)};
const size_t status_column_count = COUNT_OF(status_columns);

void row_raise_status(Row *row, const Row *other) {
#define RAISE(name) row->name = fmax(row->name, other->name);
    STATUS_COLUMNS(RAISE)
}

Row row_blank(void) {
#define NO_TEXT(name) .name = "",
#define NO_NUMBER(name) .name = NAN,
    return (Row){RESULT_COLUMNS(NO_TEXT, NO_NUMBER)};
}

const Column *find_column(const char *name) {
    for (size_t i = 0; i < result_column_count; i++) {
        if (strcmp(name, result_columns[i].name) == 0) {
            return &result_columns[i];
        }
    }
    return NULL;
}

double row_figure(const Row *row, const char *name) {
    const Column *column = find_column(name);
    if (column) {
        return column->is_text ? NAN : row_number(row, column);
    }
    return find_named_number(row->figures, name);
}
