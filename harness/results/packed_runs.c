#include "harness/results/packed_runs.h"

#include "harness/results/meaning.h"
#include "harness/results/result_set.h"
#include "harness/support/memory.h"

#include <malloc.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

// Thousands of runs in little memory, with only the columns that a verdict needs.

// Each column that is kept belongs to the kind of row, to the run, or to the PackedRow.
enum { CASE_COLUMN_COUNT = 4 };
static const Column kind_columns[] = {
    NUMBER_COLUMN_OF(x),
    TEXT_COLUMN_OF(variant),
    TEXT_COLUMN_OF(experiment),
    TEXT_COLUMN_OF(params),
    TEXT_COLUMN_OF(flags),
    TEXT_COLUMN_OF(level),
    TEXT_COLUMN_OF(status),
    TEXT_COLUMN_OF(gpu),
    TEXT_COLUMN_OF(role),
    TEXT_COLUMN_OF(space),
    TEXT_COLUMN_OF(unit),
    TEXT_COLUMN_OF(quantity),
    TEXT_COLUMN_OF(better),
    TEXT_COLUMN_OF(x_name),
    TEXT_COLUMN_OF(x_text),
    TEXT_COLUMN_OF(x_label),
    TEXT_COLUMN_OF(x_unit),
    TEXT_COLUMN_OF(alike),
    NUMBER_COLUMN_OF(revision),
    NUMBER_COLUMN_OF(pcie_generation),
    NUMBER_COLUMN_OF(pcie_width),
    TEXT_COLUMN_OF(throttle),
    NUMBER_COLUMN_OF(peak_clock_mhz),
};
static const Column run_columns[] = {
    TEXT_COLUMN_OF(run),           TEXT_COLUMN_OF(label),          TEXT_COLUMN_OF(uuid),
    TEXT_COLUMN_OF(host),          TEXT_COLUMN_OF(started),        TEXT_COLUMN_OF(ecc),

    NUMBER_COLUMN_OF(sm_count),    NUMBER_COLUMN_OF(memory_bytes), NUMBER_COLUMN_OF(dram_peak_gbs),
    NUMBER_COLUMN_OF(health_rows),
};
static const char OTHER_COLUMNS[] =
    "format note value low high time_us clock_mhz version peak_pct position planned_rows";

static int compare_rows(const Row *a, const Row *b, size_t column_count) {
    int order = 0;
    for (const Column *column = kind_columns; !order && column < kind_columns + column_count;
         column++) {
        order = compare_column(a, b, column);
    }
    return order;
}

static int compare_kinds(const void *a, const void *b) {
    return compare_rows(a, b, COUNT_OF(kind_columns));
}

static int compare_cases(const void *a, const void *b) {
    return compare_rows(a, b, CASE_COLUMN_COUNT);
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(a, b);
}

static const char *keep_text(PackedRuns *runs, const char *text) {
    if (!*text) {
        return "";
    }
    const char **kept = must_have(tsearch(text, &runs->text_tree, compare_texts));
    return *kept == text ? (*kept = pool_text("%s", text)) : *kept;
}

// With `keeper`, the text is copied too.
static void copy_columns(Row *to, const Row *from, const Column *columns, size_t count,
                         PackedRuns *keeper) {
    for (const Column *column = columns; column < columns + count; column++) {
        if (column->is_text) {
            const char *text = row_text(from, column);
            row_set_text(to, column, keeper ? keep_text(keeper, text) : text);
        } else {
            row_set_number(to, column, row_number(from, column));
        }
    }
}

// `guess` may be NULL. Runs mostly have the same rows in the same order.
static const RowKind *kind_of(PackedRuns *runs, const Row *row, const RowKind *guess) {
    if (guess && compare_kinds(row, guess) == 0) {
        return guess;
    }
    RowKind **found = tfind(row, &runs->kind_tree, compare_kinds);
    if (found) {
        return *found;
    }
    RowKind *kind = pool_zeroed(1, sizeof *kind);
    kind->row = row_blank();
    copy_columns(&kind->row, row, kind_columns, COUNT_OF(kind_columns), runs);
    kind->is_chosen = is_chosen(&runs->choice, row);
    must_have(tsearch(kind, &runs->kind_tree, compare_kinds));
    const RowKind *first = *(RowKind **)must_have(tsearch(kind, &runs->case_tree, compare_cases));
    kind->case_number = first == kind ? runs->case_count++ : first->case_number;
    rows_append(&runs->kinds, &kind->row);
    return kind;
}

static bool add_run(PackedRuns *runs, Rows rows, const char *path, Problem *problem) {
    size_t index = runs->count++;
    runs->runs = pool_grow(runs->runs, index, sizeof(PackedRun));
    runs->heads = pool_grow(runs->heads, index, sizeof(Row));
    runs->paths = pool_grow(runs->paths, index, sizeof path);
    runs->paths[index] = path;
    runs->heads[index] = kind_of(runs, rows.at[0], NULL)->row;
    copy_columns(&runs->heads[index], rows.at[0], run_columns, COUNT_OF(run_columns), runs);
    mark_extent(rows);
    runs->heads[index].extent = rows.at[0]->extent;

    PackedRun *run = &runs->runs[index];
    *run = (PackedRun){pool_zeroed(rows.count, sizeof(PackedRow)), 0};
    for (size_t i = 0; i < rows.count && runs->kinds.count <= MAX_ROW_KINDS; i++) {
        const Row *row = rows.at[i];
        row_raise_status(&runs->heads[index], row);
        const RowKind *kind = kind_of(
            runs, row, index && run->count < run[-1].count ? run[-1].at[run->count].kind : NULL);
        if (kind->is_chosen) {
            run->at[run->count++] = (PackedRow){kind,          keep_text(runs, row->note),
                                                row->value,    row->low,
                                                row->high,     row->time_us,
                                                row->clock_mhz};
        }
    }
    runs->row_count += rows.count;
    const struct {
        size_t count, limit;
        const char *name;
    } limits[] = {{runs->count, MAX_RUNS, "runs"},
                  {runs->row_count, MAX_PACKED_ROWS, "rows"},
                  {runs->kinds.count, MAX_ROW_KINDS, "different cases"}};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        if (limits[i].count > limits[i].limit) {
            return problem_set(problem, "%s: the files hold more than %zu %s, which is the limit",
                               path, limits[i].limit, limits[i].name);
        }
    }
    return true;
}

bool packed_runs_add(PackedRuns *runs, const ResultSet *set, Problem *problem) {
    bool fits = true;
    for (size_t i = 0; fits && i < set->runs.count; i++) {
        fits = add_run(runs, set->runs.at[i], set->run_paths[i], problem);
    }
    return fits;
}

static bool is_among(const Column *column, const Column *columns, size_t count) {
    while (count && columns[count - 1].offset != column->offset) {
        count--;
    }
    return count > 0;
}

// Files are read one by one, with the next few in threads. The packing keeps up with no more.
enum { FILES_AHEAD = 4 };

typedef struct {
    const char *path;
    ResultSet set;
    Pool pool;
    Problem fault;
    char *warnings;
    bool is_read, has_thread;
    pthread_t thread;
} Reading;

static void *read_one(void *context) {
    Reading *reading = context;
    size_t bytes;
    FILE *warnings = must_have(open_memstream(&reading->warnings, &bytes));
    pool_begin(&reading->pool);
    reading->is_read = result_set_add_file(&reading->set, reading->path, warnings, &reading->fault);
    pool_leave(&reading->pool);
    fclose(warnings);
    return NULL;
}

static bool take_file(PackedRuns *runs, const Reading *reading, FILE *warnings, Problem *problem) {
    fputs(reading->warnings, warnings);
    if (reading->is_read) {
        return packed_runs_add(runs, &reading->set, problem);
    }
    if (reading->set.is_full) {
        return problem_set(problem, "%s", reading->fault.text);
    }
    fprintf(warnings, "bench: %s\n", reading->fault.text);
    runs->unreadable_count++;
    return true;
}

static const bool *ignored_columns(void) {
    bool *is_ignored = pool_zeroed(result_column_count, sizeof *is_ignored);
    for (size_t i = 0; i < result_column_count; i++) {
        const Column *column = &result_columns[i];
        is_ignored[i] = !is_among(column, kind_columns, COUNT_OF(kind_columns)) &&
                        !is_among(column, run_columns, COUNT_OF(run_columns)) &&
                        !is_among(column, status_columns, status_column_count) &&
                        !has_item(OTHER_COLUMNS, " ", column->name);
    }
    return is_ignored;
}

bool packed_runs_load(PackedRuns *runs, char *const *paths, size_t path_count, FILE *warnings,
                      Problem *problem) {
    // Otherwise each file's buffers come fresh from the kernel, which adds a fifth to the time.
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    const bool *is_ignored = ignored_columns();
    Reading readings[FILES_AHEAD];
    bool fits = true;
    for (size_t begun = 0, done = 0; done < begun || (fits && begun < path_count); done++) {
        for (; fits && begun < path_count && begun < done + FILES_AHEAD; begun++) {
            Reading *next = &readings[begun % FILES_AHEAD];
            *next = (Reading){paths[begun], {.is_ignored = is_ignored}};
            next->has_thread = pthread_create(&next->thread, NULL, read_one, next) == 0;
        }
        Reading *reading = &readings[done % FILES_AHEAD];
        if (reading->has_thread) {
            pthread_join(reading->thread, NULL);
        } else {
            read_one(reading);
        }
        fits = fits && take_file(runs, reading, warnings, problem);
        free(reading->warnings);
        pool_end(&reading->pool);
    }
    label_runs(runs->heads, runs->paths, runs->count);
    return fits && (!runs->count || check_choice(&runs->choice, runs->kinds, problem));
}

void unpack_row(const PackedRuns *runs, size_t run, size_t index, Row *row) {
    const PackedRow *packed = &runs->runs[run].at[index];
    *row = packed->kind->row;
    copy_columns(row, &runs->heads[run], run_columns, COUNT_OF(run_columns), NULL);
    row->note = packed->note;
    row->value = packed->value;
    row->low = packed->low;
    row->high = packed->high;
    row->time_us = packed->time_us;
    row->clock_mhz = packed->clock_mhz;
}

void packed_runs_free(PackedRuns *runs) {
    free_tree(runs->case_tree);
    free_tree(runs->kind_tree);
    free_tree(runs->text_tree);
}
