#include "harness/data/legacy.h"

#include "harness/data/csv_record.h"
#include "harness/data/meaning.h"
#include "harness/support/assets.h"
#include "harness/support/list.h"

#include <pthread.h>
#include <string.h>

// The columns of legacy.csv.
enum { EXPERIMENT, VALUE_LABEL, X_LABEL, X_UNIT, ANALYSIS, ADVICE, CHART, COLUMN_COUNT };

static List cells;

static void read_cells(void) {
    static CsvRecord record;
    const char *text = find_asset("legacy.csv");
    CsvCursor cursor = {text, text + strlen(text), 1};
    while (cursor.at < cursor.end && !csv_next_record(&cursor, ',', &record)) {
        for (size_t i = 0; i < COLUMN_COUNT; i++) {
            list_add(&cells, "%s", record.fields[i]);
        }
    }
}

void supply_declarations(Row *row) {
    if (*row->quantity) {
        return;
    }
    const Quantity *quantity = quantities;
    while (quantity < &quantities[MB_SCORE] && !same_text(quantity->unit, row->unit)) {
        quantity++;
    }
    row->quantity = quantity->name;
    row->better = quantity->better == MB_HIGHER ? "higher" : "lower";
    row->x_unit = same_text(row->x_name, MB_BYTES) ? MB_BYTES : "";
    // The first release had no flag for this. A row with no version is of no release.
    if (*row->version && is_measured(row) && row->peak_pct > 101) {
        row->flags = "over-limit";
        row->note = "its peak_pct is over 100";
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_cells);
    for (const char **line = cells.items; line < cells.items + cells.count; line += COLUMN_COUNT) {
        if (same_text(line[EXPERIMENT], row->experiment)) {
            row->value_label = line[VALUE_LABEL];
            row->x_label = line[X_LABEL];
            row->x_unit = line[X_UNIT];
            row->analysis = line[ANALYSIS];
            row->advice = line[ADVICE];
            row->chart = line[CHART];
        }
    }
}
