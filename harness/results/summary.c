#include "harness/results/summary.h"

#include "harness/results/finding/finding.h"
#include "harness/results/sweep_table.h"
#include "harness/support/memory.h"

#include <stdlib.h>

static void print_figures(FILE *out, const Sweep *sweep) {
    char *ranges;
    size_t bytes;
    FILE *overflow = must_have(open_memstream(&ranges, &bytes));
    Table table = sweep_table(sweep, overflow);
    fclose(overflow);
    table_print(out, &table);
    print_wrapped(out, "  ", ranges);
    table_truncate(&table, 0);
    free(ranges);
}

static void print_experiment(FILE *out, Rows rows) {
    Sweep sweep = sweep_of(rows);
    char *title = allocate_text("%s: %s", sweep.any->experiment, sweep.any->question);
    char *finding = finding_text(&sweep);
    char *caveats = caveat_text(&sweep);
    print_wrapped(out, "", title);
    fputc('\n', out);
    print_figures(out, &sweep);
    fputc('\n', out);
    print_wrapped(out, "  * ", finding);
    print_wrapped(out, "  ! ", caveats);
    fputc('\n', out);
    free(caveats);
    free(finding);
    free(title);
    sweep_free(&sweep);
}

void summary_print_rows(FILE *out, Rows rows) {
    Groups experiments = group_rows(rows, BY_EXPERIMENT);
    for (size_t i = 0; i < experiments.count; i++) {
        print_experiment(out, experiments.at[i]);
    }
    free(experiments.at);
}

void summary_print(FILE *out, const Row *rows, size_t count) {
    Rows all = rows_of(rows, count);
    summary_print_rows(out, all);
    free(all.at);
}
