#include "harness/results/result_set.h"

#include "harness/results/csv.h"
#include "harness/results/meaning.h"
#include "harness/results/rows.h"
#include "harness/support/memory.h"

#include <errno.h>
#include <string.h>

// Labels that tell runs apart.

enum { WITH_FILE, WITH_FOLDER, WITH_NUMBER, ATTEMPT_COUNT };

static const char *path_tail(const char *path, int components) {
    const char *tail = path + strlen(path);
    while (tail > path && (tail[-1] != '/' || --components > 0)) {
        tail--;
    }
    return tail;
}

bool ends_in_run_id(const char *path, const char *id) {
    return ends_with(path, phrase("-%s.csv", id).text);
}

static const char *longer_label(const Row *head, const char *path, size_t run, int attempt) {
    const char *file = path_tail(path, attempt == WITH_FOLDER ? 2 : 1);
    file = is_utf8(file) ? file : "file";
    // The names that bench gives are too long for a legend.
    if (attempt == WITH_FILE && ends_in_run_id(file, head->run)) {
        file = head->run;
    }
    return make_printable(
        pool_text("%s (%s%s)", text_or(head->label, head->gpu), file,
                  attempt == WITH_NUMBER ? phrase(", run %zu", run + 1).text : ""));
}

void label_runs(Row *heads, const char *const *paths, size_t count) {
    Row *names = pool_zeroed(count, sizeof *names);
    for (size_t run = 0; run < count; run++) {
        names[run].label = text_or(heads[run].label, heads[run].gpu);
    }
    Rows all = rows_of(names, count);
    for (int attempt = 0; attempt < ATTEMPT_COUNT; attempt++) {
        Groups alike = group_rows(all, BY_LABEL);
        for (const Rows *group = alike.at; group < alike.at + alike.count; group++) {
            for (size_t i = 0; group->count > 1 && i < group->count; i++) {
                size_t run = (size_t)(group->at[i] - names);
                names[run].label = longer_label(&heads[run], paths[run], run, attempt);
            }
        }
    }
    for (size_t run = 0; run < count; run++) {
        heads[run].label = names[run].label;
    }
}

// The rows of some result files, sorted into runs.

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
    const char *path;
    Row *rows;
    size_t *lines; // of each row
    size_t count;
} Loading;

static bool take_row(void *context, const Row *row, size_t line, Problem *problem) {
    Loading *file = context;
    if (file->set->rows.count + file->count == MAX_ROWS) {
        file->set->is_full = true;
        return problem_set(problem, "the files hold more than %d rows, which is the limit",
                           MAX_ROWS);
    }
    file->rows = pool_grow(file->rows, file->count, sizeof(Row));
    file->lines = pool_grow(file->lines, file->count, sizeof(size_t));
    file->lines[file->count] = line;
    Row *kept = &file->rows[file->count++];
    *kept = *row;
    // Most text repeats the row above, and is stored once.
    for (const Column *column = result_columns; column < result_columns + result_column_count;
         column++) {
        const bool *is_ignored = file->set->is_ignored;
        if (!column->is_text || (is_ignored && is_ignored[column - result_columns])) {
            continue;
        }
        const char *text = row_text(row, column);
        const char *above = *text && kept > file->rows ? row_text(kept - 1, column) : "";
        if (same_text(text, above)) {
            row_set_text(kept, column, above);
            continue;
        }
        char *copy = make_printable(pool_text("%s", text));
        if (column->offset == offsetof(Row, params)) {
            sort_words(copy);
        }
        row_set_text(kept, column, copy);
    }
    supply_declarations(kept);
    return true;
}

// A row that was merely copied twice counts once.
static bool add_run(const Loading *file, Rows rows, Problem *problem) {
    ResultSet *set = file->set;
    if (set->runs.count == MAX_RUNS) {
        set->is_full = true;
        return problem_set(problem, "%s: the files hold more than %d runs, which is the limit",
                           file->path, MAX_RUNS);
    }
    set->run_paths = pool_grow(set->run_paths, set->runs.count, sizeof(char *));
    set->run_paths[set->runs.count] = file->path;
    set->run_labels = pool_grow(set->run_labels, set->runs.count, sizeof(char *));
    set->run_labels[set->runs.count] = rows.at[0]->label;
    set->runs.at = pool_grow(set->runs.at, set->runs.count, sizeof(Rows));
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
                                file->path, file->lines[again - file->rows], again->experiment,
                                name_case(again).text, file->lines[first - file->rows]);
            }
        }
    }
    rows_extend(&set->rows, *run);
    return consistent;
}

static bool has_wording(const Row *row) {
    return *row->analysis || *row->advice || *row->chart;
}

// The row that has it may be anywhere, once the file has been sorted. `rows` are the set's own.
static void share_wording(Rows rows) {
    Groups experiments = group_rows(rows, BY_RUN | BY_UUID | BY_EXPERIMENT | BY_REVISION);
    for (const Rows *group = experiments.at; group < experiments.at + experiments.count; group++) {
        const Row *source = first_where(*group, has_wording);
        for (size_t i = 0; i < group->count; i++) {
            Row *row = (Row *)group->at[i];
            if (source && !has_wording(row)) {
                row->analysis = source->analysis;
                row->advice = source->advice;
                row->chart = source->chart;
                row->wording = WORDING_REPEATED;
            } else if (!source && row->position > 0) { // a release that always writes an analysis
                row->wording = WORDING_LOST;
            }
        }
    }
}

// Closes `in`.
static bool add_stream(ResultSet *set, const char *path, FILE *in, FILE *warnings,
                       Problem *problem) {
    Loading file = {set, path};
    bool added =
        csv_read(in, &(CsvSource){path, warnings, take_row, &file, set->is_ignored}, problem);
    fclose(in);
    Rows rows = rows_of(file.rows, added ? file.count : 0);
    if (!set->is_ignored) { // which is for verdicts, and they need none
        share_wording(rows);
    }
    Groups runs = group_rows(rows, BY_RUN | BY_LABEL | BY_GPU | BY_UUID);
    for (size_t i = 0; added && i < runs.count; i++) {
        added = add_run(&file, runs.at[i], problem);
    }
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
    Row *heads = pool_zeroed(set->runs.count, sizeof *heads);
    for (size_t run = 0; run < set->runs.count; run++) {
        heads[run] = *set->runs.at[run].at[0];
        heads[run].label = set->run_labels[run];
    }
    label_runs(heads, set->run_paths, set->runs.count);
    for (size_t run = 0; run < set->runs.count; run++) {
        for (size_t i = 0; i < set->runs.at[run].count; i++) {
            ((Row *)set->runs.at[run].at[i])->label = heads[run].label; // the set's own rows
        }
    }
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
