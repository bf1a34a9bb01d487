#include "harness/analysis/filter.h"

#include "harness/data/meaning.h"
#include "harness/data/wording.h"

#include <math.h>
#include <string.h>

// One of a filter's values: a word, a number, or a range such as 4Ki..1Mi that may lack either end.
static bool admits(const char *allowed, const char *value) {
    const char *dots = strstr(allowed, "..");
    Phrase from = phrase("%.*s", dots ? (int)(dots - allowed) : (int)strlen(allowed), allowed);
    const char *to = dots ? dots + 2 : allowed;
    double number, low = -INFINITY, high = INFINITY;
    return same_text(allowed, value) ||
           (parse_count(value, &number) && (!*from.text || parse_count(from.text, &low)) &&
            (!*to || parse_count(to, &high)) && number >= low && number <= high);
}

static bool passes(const Row *row, const char *filter) {
    List settings = row_settings(row), allowed = list_split(strchr(filter, '='), "=,");
    list_add(&settings, "%s=%s", row->x_name, text_or(row->x_text, format_count(row->x).text));
    size_t length = strcspn(filter, "=") + 1;
    bool found = false;
    for (size_t i = 0; i < settings.count; i++) {
        for (size_t j = 0; strncmp(settings.items[i], filter, length) == 0 && j < allowed.count;
             j++) {
            found |= admits(allowed.items[j], settings.items[i] + length);
        }
    }
    list_free(&settings);
    list_free(&allowed);
    return found;
}

Rows rows_passing(Rows rows, const List *filters) {
    Rows chosen = {0};
    for (size_t i = 0; i < rows.count; i++) {
        size_t passed = 0;
        while (passed < filters->count && passes(rows.at[i], filters->items[passed])) {
            passed++;
        }
        if (passed == filters->count) {
            rows_append(&chosen, rows.at[i]);
        }
    }
    return chosen;
}
