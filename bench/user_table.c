#include "bench/user_table.h"

#include "bench/experiments.h"
#include "bench/number_file.h"
#include "harness/measure/axis.h"
#include "harness/results/wording.h"
#include "harness/support/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

UserTable user_table;

// The plan points into these for as long as the program runs.
static Experiment user_search;
static Numbers keys, queries;
static ShortText key_count_text, hash_text, query_count_text;

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static void sort_keys(const char *path) {
    for (size_t i = 1; i < keys.count; i++) {
        if (keys.values[i] < keys.values[i - 1]) {
            fprintf(stderr, "bench: the keys in %s are not in ascending order: sorting them\n",
                    path);
            qsort(keys.values, keys.count, sizeof *keys.values, ascending);
            return;
        }
    }
}

static void warn_of_merged_keys(const char *path) {
    size_t merged = 0;
    for (size_t i = 1; i < keys.count; i++) {
        merged += keys.values[i] != keys.values[i - 1] &&
                  (float)keys.values[i] == (float)keys.values[i - 1];
    }
    if (merged) {
        fprintf(stderr,
                "bench: rounding to float merges %zu of the keys in %s with a neighbour. "
                "--set type=f64 keeps them apart\n",
                merged, path);
    }
}

// FNV-1a, a number at a time. The shift folds high bits into low ones, which a product never does.
static uint64_t hash_numbers(uint64_t hash, const Numbers *numbers) {
    for (size_t i = 0; i < numbers->count; i++) {
        uint64_t bits;
        double value = numbers->values[i] + 0.0; // -0 and 0 sort either way round
        memcpy(&bits, &value, sizeof bits);
        hash = (hash ^ bits) * 0x100000001b3;
        hash ^= hash >> 32;
    }
    return hash;
}

static bool read_numbers(const char *path, NumberFileRequest request, Numbers *numbers,
                         Problem *problem) {
    request.path = path;
    if (!number_file_read(&request, numbers, problem)) {
        return false;
    }
    fprintf(stderr, "Read %zu number%s from %s", numbers->count, plural(numbers->count), path);
    if (numbers->column_count > 1) {
        fprintf(stderr, ", column %u of %zu", request.column, numbers->column_count);
    }
    if (numbers->comment_count) {
        fprintf(stderr, ", besides %zu line%s of comment", numbers->comment_count,
                plural(numbers->comment_count));
    }
    if (numbers->header[0]) {
        fprintf(stderr, ". Passed over as a header: %s", numbers->header);
    }
    fputc('\n', stderr);
    if (numbers->may_be_split) {
        fprintf(stderr,
                "bench: the commas in %s were taken to part columns. If they are decimal marks, "
                "these are not your numbers: save them with points, and leave out --column\n",
                path);
    }
    return true;
}

static Axis fixed_axis(const char *name, const char *value) {
    return (Axis){.name = name, .values = value, .choices = value};
}

static void describe_user_search(const Experiment *search, bool has_queries) {
    user_search = *search;
    user_search.extra_points = user_search.awkward_points = NULL;
    user_search.axes[SEARCH_KEYS] = fixed_axis("keys", key_count_text.text);
    user_search.axes[SEARCH_DIST] = fixed_axis("table", hash_text.text);
    if (has_queries) {
        user_search.axes[SEARCH_ORDER] = fixed_axis("order", "file");
    }
    // A short list of queries is repeated to fill a launch. A long one is not cut.
    Axis *lookups = &user_search.axes[SEARCH_QUERIES];
    if (queries.count > axis_default(lookups)) {
        query_count_text = format_count((double)queries.count);
        lookups->values = query_count_text.text;
    }
}

static bool make_plan(Plan *plan, const RunOptions *options, Problem *problem) {
    const Experiment **experiments = NULL;
    size_t count = 0;
    do {
        const Experiment *experiment = all_experiments[count];
        if (experiment && strcmp(experiment->name, SEARCH_EXPERIMENT) == 0) {
            describe_user_search(experiment, options->queries_path);
            experiment = &user_search;
        }
        experiments = grow_by_one(experiments, count, sizeof(const Experiment *));
        experiments[count] = experiment;
    } while (all_experiments[count++]);
    plan_free(plan);
    bool ok = plan_make(plan, &options->selection, experiments, problem);
    free(experiments);
    return ok;
}

// False if the plan has no search at all.
static bool find_search(const Plan *plan, bool *uses_float) {
    bool found = false;
    for (size_t i = 0; i < plan->point_count; i++) {
        if (plan->points[i].experiment == &user_search) {
            found = true;
            *uses_float |= plan->points[i].axis[SEARCH_TYPE] == 0;
        }
    }
    return found;
}

bool plan_with_user_table(Plan *plan, RunOptions *options, Problem *problem) {
    Selection *selection = &options->selection;
    if (!selection->suites.count && !selection->experiment_globs.count) {
        list_add_once(&selection->experiment_globs, SEARCH_EXPERIMENT);
    }
    for (size_t i = 0; i < selection->settings.count; i++) {
        const char *setting = selection->settings.items[i];
        if (setting_values(setting, &(Axis){.name = "keys"}) ||
            setting_values(setting, &(Axis){.name = "dist"})) {
            return problem_set(problem, "--table gives the keys: leave out --set %s", setting);
        }
    }
    // A first plan, with stand-ins for the data, checks the options before a long read.
    key_count_text = (ShortText){"1"};
    hash_text = (ShortText){"h"};
    NumberFileRequest request = {.column = options->column, .most_numbers = MOST_USER_KEYS};
    if (!make_plan(plan, options, problem)) {
        return false;
    }
    if (!find_search(plan, &request.must_fit_float)) {
        return problem_set(problem, "--table is for " SEARCH_EXPERIMENT ", which is not selected");
    }

    if (!read_numbers(options->table_path, request, &keys, problem)) {
        return false;
    }
    request.most_numbers = MOST_USER_QUERIES;
    request.may_have_one_column = true;
    request.has_decimal_commas = keys.has_decimal_commas;
    if (options->queries_path && !read_numbers(options->queries_path, request, &queries, problem)) {
        return false;
    }
    sort_keys(options->table_path);
    if (request.must_fit_float) {
        warn_of_merged_keys(options->table_path);
    }
    user_table = (UserTable){keys.values, queries.values, queries.count};
    uint64_t hash = hash_numbers(hash_numbers(0xcbf29ce484222325, &keys), &queries);
    snprintf(hash_text.text, sizeof hash_text, "h%012llx", (unsigned long long)(hash >> 16));
    key_count_text = format_count((double)keys.count);
    return make_plan(plan, options, problem);
}
