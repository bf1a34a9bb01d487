#include "harness/data/result_set.h"

#include "harness/data/csv_read.h"
#include "harness/data/legacy.h"
#include "harness/data/meaning.h"
#include "harness/data/run_labels.h"
#include "harness/data/wording.h"
#include "harness/support/list.h"
#include "harness/support/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// Takes over `text`, and makes it safe to print.
static char *keep_text(ResultSet *set, char *text) {
    set->texts = grow_by_one(set->texts, set->text_count, sizeof(char *));
    return set->texts[set->text_count++] = make_printable(text);
}

static void sort_words(char *text) {
    List words = list_split(text, " ");
    list_sort(&words);
    *text = '\0';
    for (size_t i = 0; i < words.count; i++) {
        text = stpcpy(stpcpy(text, i ? " " : ""), words.items[i]);
    }
    list_free(&words);
}

typedef struct {
    ResultSet *set;
    LoadedFile *file;
    size_t *lines; // of each row
} Loading;

static bool take_row(void *context, const Row *row, size_t line, Problem *problem) {
    Loading *loading = context;
    LoadedFile *file = loading->file;
    if (loading->set->rows.count + file->count == MAX_ROWS) {
        loading->set->is_full = true;
        return problem_set(problem, "the files hold more than %d rows, which is the limit",
                           MAX_ROWS);
    }
    file->rows = grow_by_one(file->rows, file->count, sizeof(Row));
    loading->lines = grow_by_one(loading->lines, file->count, sizeof(size_t));
    loading->lines[file->count] = line;
    Row *kept = &file->rows[file->count++];
    *kept = *row;
    // Most text repeats the row above, and is stored once.
    for (const Column *column = result_columns; column < result_columns + result_column_count;
         column++) {
        const bool *is_ignored = loading->set->is_ignored;
        if (!column->is_text || (is_ignored && is_ignored[column - result_columns])) {
            continue;
        }
        const char *text = row_text(row, column);
        const char *above = *text && kept > file->rows ? row_text(kept - 1, column) : "";
        if (same_text(text, above)) {
            row_set_text(kept, column, above);
            continue;
        }
        char *copy = keep_text(loading->set, must_have(strdup(text)));
        if (column->offset == offsetof(Row, params)) {
            sort_words(copy);
        }
        row_set_text(kept, column, copy);
    }
    supply_declarations(kept);
    return true;
}

// A row that was merely copied twice counts once.
static bool add_run(const Loading *loading, Rows rows, Problem *problem) {
    ResultSet *set = loading->set;
    const LoadedFile *file = loading->file;
    if (set->runs.count == MAX_RUNS) {
        set->is_full = true;
        return problem_set(problem, "%s: the files hold more than %d runs, which is the limit",
                           file->path, MAX_RUNS);
    }
    set->run_paths = grow_by_one(set->run_paths, set->runs.count, sizeof(char *));
    set->run_paths[set->runs.count] = file->path;
    set->run_labels = grow_by_one(set->run_labels, set->runs.count, sizeof(char *));
    set->run_labels[set->runs.count] = rows.at[0]->label;
    set->runs.at = grow_by_one(set->runs.at, set->runs.count, sizeof(Rows));
    Rows *run = &set->runs.at[set->runs.count++];
    *run = (Rows){0};

    bool consistent = true;
    Groups cases = group_rows(rows, BY_CASE);
    for (size_t i = 0; i < cases.count; i++) {
        const Row *first = cases.at[i].at[0];
        rows_append(run, first);
        for (size_t j = 1; consistent && j < cases.at[i].count; j++) {
            const Row *again = cases.at[i].at[j];
            if (!same_text(first->status, again->status) ||
                (is_measured(first) && first->value != again->value)) {
                consistent =
                    problem_set(problem, "%s:%zu: %s, %s is also on line %zu, with another result",
                                file->path, loading->lines[again - file->rows], again->experiment,
                                name_case(again).text, loading->lines[first - file->rows]);
            }
        }
    }
    free(cases.at);
    rows_extend(&set->rows, *run);
    return consistent;
}

// Closes `in`.
static bool add_stream(ResultSet *set, const char *path, FILE *in, FILE *warnings,
                       Problem *problem) {
    set->files = grow_by_one(set->files, set->file_count, sizeof(LoadedFile));
    Loading loading = {set, &set->files[set->file_count++], NULL};
    *loading.file = (LoadedFile){.path = path};
    bool added =
        csv_read(in, &(CsvSource){path, warnings, take_row, &loading, set->is_ignored}, problem);
    fclose(in);
    if (added) {
        Rows rows = rows_of(loading.file->rows, loading.file->count);
        Groups runs = group_rows(rows, BY_RUN | BY_LABEL | BY_GPU | BY_UUID);
        for (size_t i = 0; added && i < runs.count; i++) {
            added = add_run(&loading, runs.at[i], problem);
        }
        free(runs.at);
        free(rows.at);
    }
    free(loading.lines);
    return added;
}

bool result_set_add(ResultSet *set, const char *path, const char *text, size_t bytes,
                    FILE *warnings, Problem *problem) {
    return add_stream(set, path, must_have(fmemopen((char *)text, bytes, "r")), warnings, problem);
}

bool result_set_add_file(ResultSet *set, const char *path, FILE *warnings, Problem *problem) {
    FILE *in = fopen(path, "rb");
    return in ? add_stream(set, path, in, warnings, problem)
              : problem_set(problem, "cannot read %s: %s", path, strerror(errno));
}

void result_set_name_runs(ResultSet *set) {
    Row *heads = allocate_zeroed(set->runs.count, sizeof *heads);
    for (size_t run = 0; run < set->runs.count; run++) {
        heads[run] = *set->runs.at[run].at[0];
        heads[run].label = set->run_labels[run];
    }
    label_runs(heads, set->run_paths, set->runs.count, &set->made_texts);
    for (size_t run = 0; run < set->runs.count; run++) {
        for (size_t i = 0; i < set->runs.at[run].count; i++) {
            ((Row *)set->runs.at[run].at[i])->label = heads[run].label; // the set's own rows
        }
    }
    free(heads);
}

bool result_set_load(ResultSet *set, char *const *paths, size_t path_count, FILE *warnings,
                     Problem *problem) {
    for (size_t i = 0; i < path_count; i++) {
        if (!result_set_add_file(set, paths[i], warnings, problem)) {
            return false;
        }
    }
    result_set_name_runs(set);
    return true;
}

void result_set_free(ResultSet *set) {
    for (size_t i = 0; i < set->runs.count; i++) {
        free(set->runs.at[i].at);
    }
    for (size_t i = 0; i < set->file_count; i++) {
        free(set->files[i].rows);
    }
    for (size_t i = 0; i < set->text_count; i++) {
        free(set->texts[i]);
    }
    free(set->runs.at);
    free(set->run_paths);
    free(set->run_labels);
    free(set->rows.at);
    free(set->files);
    free(set->texts);
    list_free(&set->made_texts);
}
