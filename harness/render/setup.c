#include "harness/render/setup.h"

#include "harness/data/meaning.h"
#include "harness/data/wording.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    Column column;
    ShortText (*format)(double); // for numbers
} Property;

static const Property properties[] = {
    {"GPU", TEXT_COLUMN_OF(gpu), NULL},
    {"compute capability", TEXT_COLUMN_OF(compute_capability), NULL},
    {"SMs", NUMBER_COLUMN_OF(sm_count), format_whole},
    {"clock, MHz", NUMBER_COLUMN_OF(clock_mhz), format_whole},
    {"L2", NUMBER_COLUMN_OF(l2_bytes), format_bytes},
    {"memory", NUMBER_COLUMN_OF(memory_bytes), format_bytes},
    {"DRAM peak, GB/s", NUMBER_COLUMN_OF(dram_peak_gbs), format_whole},
    {"ECC", TEXT_COLUMN_OF(ecc), NULL},
    {"MIG", TEXT_COLUMN_OF(mig), NULL},
    {"PCIe generation", NUMBER_COLUMN_OF(pcie_generation), format_whole},
    {"PCIe lanes", NUMBER_COLUMN_OF(pcie_width), format_whole},
    {"host", TEXT_COLUMN_OF(host), NULL},
    {"UUID", TEXT_COLUMN_OF(uuid), NULL},
    {"driver", TEXT_COLUMN_OF(driver), NULL},
    {"driver version", TEXT_COLUMN_OF(driver_version), NULL},
    {"toolkit", TEXT_COLUMN_OF(toolkit), NULL},
    {"bench", TEXT_COLUMN_OF(version), NULL},
    {"seed", NUMBER_COLUMN_OF(seed), format_whole},
    {"started", TEXT_COLUMN_OF(started), NULL},
};

static Phrase describe(const Property *property, Rows rows) {
    if (property->column.is_text) {
        const char *text = row_text(rows.at[0], &property->column);
        for (size_t i = 1; i < rows.count; i++) {
            if (!same_text(text, row_text(rows.at[i], &property->column))) {
                return phrase("several");
            }
        }
        return phrase("%s", text);
    }
    Range range = EMPTY_RANGE;
    for (size_t i = 0; i < rows.count; i++) {
        range_include(&range, row_number(rows.at[i], &property->column));
    }
    return isnan(range.low) ? no_phrase : format_range(range, property->format);
}

Table setup_table(Groups machines, bool only_differences) {
    Table table = {.key_columns = 1};
    table_add_column(&table, "", "", ALIGN_LEFT);
    for (size_t i = 0; i < machines.count; i++) {
        table_add_column(&table, "", machines.at[i].at[0]->label, ALIGN_LEFT);
    }
    Phrase *cells = allocate_zeroed(machines.count, sizeof *cells);
    for (size_t line = 0; line < COUNT_OF(properties); line++) {
        bool shown = false;
        for (size_t i = 0; i < machines.count; i++) {
            cells[i] = describe(&properties[line], machines.at[i]);
            shown |= !same_text(cells[i].text, only_differences ? cells[0].text : "");
        }
        for (size_t column = 0; shown && column <= machines.count; column++) {
            table_add_cell(&table, column, column ? cells[column - 1].text : properties[line].name);
        }
    }
    free(cells);
    return table;
}
