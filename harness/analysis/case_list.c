#include "harness/analysis/case_list.h"

#include "harness/data/extent.h"
#include "harness/data/meaning.h"
#include "harness/data/wording.h"
#include "harness/support/memory.h"

#include <stdlib.h>

enum { CASES_NAMED = 3 };

bool list_cases(List *lines, const char *label, const char *what, Rows rows) {
    if (rows.count == 0) {
        return false;
    }
    char *line;
    size_t bytes;
    FILE *out = must_have(open_memstream(&line, &bytes));
    fprintf(out, "%s%s%zu case%s %s: ", label, *label ? ": " : "", rows.count, plural(rows.count),
            what);
    // One from each experiment says more than three neighbours.
    Groups experiments = group_rows(rows, BY_EXPERIMENT);
    for (size_t i = 0; i < experiments.count && i < CASES_NAMED; i++) {
        const Row *row = experiments.at[i].at[0];
        fprintf(out, "%s%s %s", i ? "; " : "", row->experiment, name_case(row).text);
        if (*row->note && (!is_measured(row) || is_over_limit(row) || is_unverified(row))) {
            fprintf(out, " (%s)", row->note);
        }
        if (experiments.at[i].count > 1) {
            fprintf(out, " and %zu more", experiments.at[i].count - 1);
        }
    }
    if (experiments.count > CASES_NAMED) {
        size_t others = experiments.count - CASES_NAMED;
        fprintf(out, "; and in %zu more experiment%s", others, plural(others));
    }
    fclose(out);
    list_add(lines, "%s", line);
    free(line);
    free(experiments.at);
    return true;
}

bool list_cases_where(List *lines, const char *label, const char *what, Rows run,
                      bool (*applies)(const Row *)) {
    Rows rows = rows_where(run, applies);
    bool any = list_cases(lines, label, what, rows);
    free(rows.at);
    return any;
}

bool list_wrong_cases(List *lines, const char *label, Rows run) {
    return list_cases_where(lines, label, "failed or gave a wrong answer", run, is_wrong);
}

void warn_of_run(List *lines, Rows run) {
    Phrase extent = describe_extent(run.at[0]);
    if (*extent.text) {
        list_add(lines, "%s: %s", run.at[0]->label, extent.text);
    }
    list_wrong_cases(lines, run.at[0]->label, run);
}
