// Gives the rows of earlier releases the columns and flags that were added since.
#include "harness/results/result_set.h"

#include "harness/results/meaning.h"
#include "harness/support/fields.h"
#include "harness/support/files.h"
#include "harness/support/memory.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// The columns of legacy.csv.
enum { EXPERIMENT, VALUE_LABEL, X_LABEL, X_UNIT, ANALYSIS, ADVICE, CHART, COLUMN_COUNT };

static List cells;
static Pool cell_pool; // never ends, unlike that of the file which needs them first

static void read_cells(void) {
    static CsvRecord record;
    const char *text = find_asset("legacy.csv");
    CsvCursor cursor = {text, text + strlen(text), 1};
    pool_begin(&cell_pool);
    while (cursor.at < cursor.end && !csv_next_record(&cursor, ',', &record)) {
        for (size_t i = 0; i < COLUMN_COUNT; i++) {
            list_add(&cells, "%s", record.fields[i]);
        }
    }
    pool_leave(&cell_pool);
}

// Release 5edfa3f.
static void supply_descriptor(Row *row) {
    const Quantity *quantity = quantities;
    while (quantity < &quantities[MB_SCORE] && !same_text(quantity->unit, row->unit)) {
        quantity++;
    }
    row->quantity = quantity->name;
    row->better = quantity->better == MB_HIGHER ? "higher" : "lower";
    row->x_unit = same_text(row->x_name, MB_BYTES) ? MB_BYTES : "";
    // It had no flag for this. A row with no version is of no release.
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
            row->wording = WORDING_MIGRATED;
        }
    }
}

// The note has "power brake: 660 of 1980 MHz".
static void supply_throttle(Row *row) {
    const char *unit = strstr(row->note, " MHz");
    const char *peak = unit ? memrchr(row->note, ' ', (size_t)(unit - row->note)) : NULL;
    row->peak_clock_mhz = peak ? strtod(peak, NULL) : NAN;
    static const char *const causes[] = {POWER_BRAKE, HARDWARE_SLOWDOWN};
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        row->throttle = strstr(row->note, causes[i]) ? causes[i] : row->throttle;
    }
}

// Releases up to 609b661 recorded these only in words.
static void supply_conditions(Row *row) {
    if (row->health_rows > 0) {
        row->planned_rows = row->health_rows;
    }
    if (isnan(row->peak_clock_mhz) && has_word(row->flags, "throttled")) {
        supply_throttle(row);
    }
    if (is_unfinished_case(row) && strstr(row->note, "uncorrectable ECC error")) {
        row->status = "failed";
    } else if (is_skipped(row) && !*row->flags &&
               (strstr(row->note, "of GPU memory") || strstr(row->note, "out of memory"))) {
        row->flags = "no-memory";
    }
}

// Release 609b661 had them at the end of the analysis.
static void supply_input_findings(Row *row) {
    const char *findings = strstr(row->analysis, "|note values");
    if (findings) {
        row->analysis = pool_text("%.*s", (int)(findings - row->analysis), row->analysis);
        row->input_findings = findings + 1;
    }
}

// Release 609b661 had only the form of their values: an h and 12 hexadecimal digits.
static void supply_input_axes(Row *row) {
    List words = list_split(*row->input ? row->params : "", " ");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *value = strstr(word, "=h");
        if (value && strspn(value + 2, "0123456789abcdef") == 12) {
            row->input_axes = pool_text("%s %.*s", row->input_axes, (int)(value - word), word);
        }
    }
}

void supply_declarations(Row *row) {
    if (!*row->quantity) {
        supply_descriptor(row);
    }
    if (is_skipped(row) && !*row->flags && strstr(row->note, "no clear step")) {
        row->flags = "no-step"; // release 609b661 had no flag for it
    }
    if (isnan(row->position)) {
        supply_conditions(row);
        supply_input_findings(row);
        supply_input_axes(row);
    }
}
