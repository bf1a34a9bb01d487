#include "harness/results/rows.h"

#include "harness/results/meaning.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <fnmatch.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// One case of one run: all that tables, findings, charts and verdicts are made from.

#define TEXT_COLUMN(name) TEXT_COLUMN_OF(name),
#define NUMBER_COLUMN(name) NUMBER_COLUMN_OF(name),
const Column result_columns[] = {RESULT_COLUMNS(TEXT_COLUMN, NUMBER_COLUMN)};
const size_t result_column_count = COUNT_OF(result_columns);

const Column status_columns[] = {STATUS_COLUMNS(NUMBER_COLUMN)};
const size_t status_column_count = COUNT_OF(status_columns);

bool is_wording_column(const Column *column) {
    return column->offset == offsetof(Row, analysis) || column->offset == offsetof(Row, advice) ||
           column->offset == offsetof(Row, chart);
}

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

// Lists of borrowed rows, and the ways to split them up.

Rows rows_of(const Row *array, size_t count) {
    Rows rows = {0};
    for (size_t i = 0; i < count; i++) {
        rows_append(&rows, &array[i]);
    }
    return rows;
}

Rows rows_where(Rows rows, bool (*wanted)(const Row *)) {
    Rows chosen = {0};
    for (size_t i = 0; i < rows.count; i++) {
        if (wanted(rows.at[i])) {
            rows_append(&chosen, rows.at[i]);
        }
    }
    return chosen;
}

const Row *first_where(Rows rows, bool (*wanted)(const Row *)) {
    size_t i = 0;
    while (i < rows.count && !wanted(rows.at[i])) {
        i++;
    }
    return i < rows.count ? rows.at[i] : NULL;
}

void rows_append(Rows *rows, const Row *row) {
    rows->at = pool_grow(rows->at, rows->count, sizeof(const Row *));
    rows->at[rows->count++] = row;
}

void rows_extend(Rows *rows, Rows more) {
    for (size_t i = 0; i < more.count; i++) {
        rows_append(rows, more.at[i]);
    }
}

static int by_x(const void *left, const void *right) {
    const Row *a = *(const Row *const *)left;
    const Row *b = *(const Row *const *)right;
    return (a->x > b->x) - (a->x < b->x);
}

static int by_value(const void *left, const void *right) {
    const Row *a = *(const Row *const *)left;
    const Row *b = *(const Row *const *)right;
    return (a->value > b->value) - (a->value < b->value);
}

void rows_sort_by_x(Rows rows) {
    qsort(rows.at, rows.count, sizeof(const Row *), by_x);
}

void rows_sort_by_value(Rows rows) {
    qsort(rows.at, rows.count, sizeof(const Row *), by_value);
}

// In the order of the BY_ bits.
static const Column key_columns[] = {
    NUMBER_COLUMN_OF(x),     TEXT_COLUMN_OF(run),        TEXT_COLUMN_OF(label),
    TEXT_COLUMN_OF(gpu),     TEXT_COLUMN_OF(uuid),       TEXT_COLUMN_OF(experiment),
    TEXT_COLUMN_OF(variant), TEXT_COLUMN_OF(params),     TEXT_COLUMN_OF(space),
    TEXT_COLUMN_OF(level),   NUMBER_COLUMN_OF(revision), TEXT_COLUMN_OF(host),
};

int compare_column(const Row *a, const Row *b, const Column *column) {
    if (column->is_text) { // equal text is mostly stored once
        const char *left = row_text(a, column), *right = row_text(b, column);
        return left == right ? 0 : strcmp(left, right);
    }
    double left = row_number(a, column), right = row_number(b, column);
    return isnan(left) || isnan(right) ? !isnan(left) - !isnan(right)
                                       : (left > right) - (left < right);
}

typedef struct {
    const Row *row;
    unsigned keys;
    size_t group;
} Member;

static int compare_members(const void *left, const void *right) {
    const Member *a = left, *b = right;
    int order = 0;
    for (unsigned keys = a->keys; keys && !order; keys &= keys - 1) {
        order = compare_column(a->row, b->row, &key_columns[ffs((int)keys) - 1]);
    }
    return order;
}

// Returns the number of groups.
static size_t number_groups(Member *members, size_t member_count) {
    void *firsts = NULL;
    size_t count = 0;
    for (Member *member = members; member < members + member_count; member++) {
        const Member *kin = member > members && compare_members(member - 1, member) == 0
                                ? member - 1
                                : *(Member **)must_have(tsearch(member, &firsts, compare_members));
        member->group = kin == member ? count++ : kin->group;
    }
    free_tree(firsts);
    return count;
}

Groups group_rows(Rows rows, unsigned keys) {
    Member *members = allocate_zeroed(rows.count, sizeof *members);
    for (size_t i = 0; i < rows.count; i++) {
        members[i] = (Member){rows.at[i], keys};
    }
    size_t count = number_groups(members, rows.count);
    Rows *groups = pool_zeroed(count, sizeof *groups);
    for (size_t i = 0; i < rows.count; i++) {
        rows_append(&groups[members[i].group], rows.at[i]);
    }
    free(members);
    return (Groups){groups, count};
}

size_t count_groups(Rows rows, unsigned keys) {
    return group_rows(rows, keys).count;
}

// Chooses experiments by name, as --suite and --experiment do.

bool globs_admit(const List *globs, const char *name) {
    for (size_t i = 0; i < globs->count; i++) {
        if (fnmatch(globs->items[i], name, FNM_CASEFOLD) == 0) {
            return true;
        }
    }
    return globs->count == 0;
}

static Phrase suite_of(const Row *row) {
    return phrase("%.*s", (int)strcspn(row->experiment, "/"), row->experiment);
}

bool is_chosen(const Choice *choice, const Row *row) {
    return (!choice->suites.count || globs_admit(&choice->suites, suite_of(row).text)) &&
           globs_admit(&choice->experiments, row->experiment);
}

Rows chosen_rows(const Choice *choice, Rows rows) {
    Rows chosen = {0};
    for (size_t i = 0; i < rows.count; i++) {
        if (is_chosen(choice, rows.at[i])) {
            rows_append(&chosen, rows.at[i]);
        }
    }
    return chosen;
}

static bool check_globs(const List *globs, const List *names, const char *kind, Problem *problem) {
    for (size_t i = 0; i < globs->count; i++) {
        size_t found = 0;
        while (found < names->count &&
               !globs_admit(&(List){&globs->items[i], 1}, names->items[found])) {
            found++;
        }
        if (found == names->count) {
            return problem_unknown_name(problem, kind, globs->items[i], names->items, names->count);
        }
    }
    return true;
}

bool complete_names(List *globs, const List *names, Problem *problem) {
    for (size_t i = 0; i < globs->count; i++) {
        const char *typed = globs->items[i];
        List found = {0};
        // A whole name, then its part after the slash, and then any part of it.
        const char *const forms[] = {typed, pool_text("*/%s", typed), pool_text("*%s*", typed)};
        for (size_t form = 0; !strpbrk(typed, "*?[") && !found.count && form < COUNT_OF(forms);
             form++) {
            for (size_t j = 0; j < names->count; j++) {
                if (fnmatch(forms[form], names->items[j], FNM_CASEFOLD) == 0) {
                    list_add_once(&found, names->items[j]);
                }
            }
        }
        if (found.count > 1) {
            problem_set(problem,
                        "'%.60s' is part of several experiments' names. Choose from:", typed);
            for (size_t j = 0; j < found.count; j++) {
                append_text(problem->text, sizeof problem->text, "%s %s", j ? "," : "",
                            found.items[j]);
            }
            return false;
        }
        if (found.count) {
            *globs = list_copy(*globs);
            globs->items[i] = found.items[0];
        }
    }
    return true;
}

bool check_choice(Choice *choice, Rows rows, Problem *problem) {
    if (!choice->suites.count && !choice->experiments.count) {
        return true;
    }
    Groups groups = group_rows(rows, BY_EXPERIMENT);
    List suites = {0}, experiments = {0}, of_suites = {0};
    for (const Rows *group = groups.at; group < groups.at + groups.count; group++) {
        list_add_once(&suites, suite_of(group->at[0]).text);
        list_add(&experiments, "%s", group->at[0]->experiment);
        if (globs_admit(&choice->suites, suite_of(group->at[0]).text)) {
            list_add(&of_suites, "%s", group->at[0]->experiment);
        }
    }
    if (!complete_names(&choice->experiments, &of_suites, problem)) {
        return false;
    }
    bool leaves_any = false;
    for (const Rows *group = groups.at; group < groups.at + groups.count; group++) {
        leaves_any |= is_chosen(choice, group->at[0]);
    }
    bool ok =
        check_globs(&choice->suites, &suites, "suite", problem) &&
        check_globs(&choice->experiments, &experiments, "experiment", problem) &&
        (leaves_any || problem_set(problem, "--suite and --experiment together leave nothing"));
    return ok;
}

// Chooses rows by the values of their axes, as `where` does in an analysis or a chart.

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
