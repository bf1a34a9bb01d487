// Patterns from files: an application's list of indices, and a suite of Spatter.
#include "harness/pattern/pattern.h"

#include "harness/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_LISTED (256 * MB_MIB)

static Expression list_of(const uint32_t *list, size_t count) {
    Expression expression = {.list = list, .list_count = count};
    for (size_t i = 0; i < count; i++) {
        if (list[i] > expression.largest_listed) {
            expression.largest_listed = list[i];
        }
    }
    return expression;
}

static bool check_indices(const NumberFileRequest *file, const Numbers *numbers, double last,
                          Space space, Problem *problem) {
    for (size_t i = 0; i < numbers->count; i++) {
        double index = numbers->values[i];
        if (index < 0 || index > last || index != floor(index)) {
            Phrase cause = index < 0 ? phrase("is negative")
                           : index > last
                               ? phrase("does not fit %s memory, where the limit is %.0f",
                                        space_names[space], last)
                               : phrase("is no whole number");
            return problem_set(problem, "%s%s%u: the index %.17g %s", file->path,
                               numbers->is_array ? ", index " : ":", numbers->places[i], index,
                               cause.text);
        }
    }
    return true;
}

static const uint32_t *as_indices(const Numbers *numbers) {
    uint32_t *list = pool_zeroed(numbers->count, sizeof *list);
    for (size_t i = 0; i < numbers->count; i++) {
        list[i] = (uint32_t)numbers->values[i];
    }
    return list;
}

static bool add_list(Patterns *patterns, PatternOptions options, const Numbers *numbers, size_t row,
                     const char *name, const char *text, Problem *problem) {
    Pattern *pattern = patterns_add(patterns, options, text);
    pattern->name = name;
    pattern->index = list_of(as_indices(numbers), numbers->count);
    Pattern positions = {.text = name,
                         .access = {IN_GLOBAL, LOAD, sizeof(uint32_t)},
                         .element_bytes = sizeof(uint32_t),
                         .grid = pattern->grid};
    bool ok = expression_parse(&pattern->index,
                               phrase("list(i/%zu)*%zu + i%%%zu", row, row, row).text, problem) &&
              pattern_prepare(pattern, problem) &&
              expression_parse(&positions.index, phrase("i/%zu", row).text, problem) &&
              pattern_prepare(&positions, problem);
    pattern->list_sectors = positions.cost.actual;
    return ok;
}

static bool add_lists(Patterns *patterns, PatternOptions options, const NumberFileRequest *file,
                      Numbers *numbers, size_t row, Problem *problem) {
    Access access = options.access;
    uint64_t count = numbers->count * row, rows = space_bytes(access) / access.bytes / row;
    if (count > MOST_ACCESSES) {
        return problem_set(problem, "%s makes %s accesses, and the limit is %s", file->path,
                           format_count((double)count).text, format_count(MOST_ACCESSES).text);
    }
    if (!rows) {
        return problem_set(problem, "a row of %zu elements does not fit %s memory", row,
                           space_names[access.space]);
    }
    if (access.op >= LDMATRIX && row > 1) {
        return problem_set(problem, "each lane of %s takes a row of its own, so leave out --row",
                           operation_names[access.op]);
    }
    if (is_on_chip(access) && count < MB_WARP_THREADS) {
        return problem_set(problem, "%s has too few indices for one request of 32 lanes",
                           file->path);
    }
    options.grid.count = is_on_chip(access) ? count - count % MB_WARP_THREADS : count;
    if (*numbers->warning.text) {
        list_add(&patterns->notes, "%s", numbers->warning.text);
    }
    list_add(&patterns->notes, "%s has %zu indices%s", file->path, numbers->count,
             numbers->header_count ? phrase(", below the header '%s'", numbers->header).text : "");
    if (!check_indices(file, numbers, fmin((double)rows - 1, UINT32_MAX), access.space, problem) ||
        !add_list(patterns, options, numbers, row, "as-given", file->path, problem)) {
        return false;
    }
    patterns_hash(patterns, patterns->at[0].index.list, numbers->count * sizeof(uint32_t));
    sort_numbers(numbers);
    return add_list(patterns, options, numbers, row, "sorted", "sorted", problem);
}

bool patterns_of_list(Patterns *patterns, PatternOptions options, NumberFileRequest file,
                      size_t row, Problem *problem) {
    Numbers numbers = {0};
    file.most_numbers = MOST_LISTED;
    bool ok = patterns_begin(patterns, options, problem) &&
              number_file_read(&file, &numbers, problem) &&
              add_lists(patterns, options, &file, &numbers, row, problem);
    patterns->kind = "indices";
    numbers_free(&numbers);
    return ok;
}

// Python reads the suite's JSON, with python/membench/_spatter.py. No shell is involved.
// Returns what it printed, which on a failure is the cause. The caller frees it.
static char *translate_suite(const char *path, bool *ok) {
    char *const command[] = {"python3",    "-I", "-c", (char *)find_asset("_spatter.py"),
                             (char *)path, NULL};
    int ends[2] = {-1, -1}, status = 0;
    pid_t child = 0;
    posix_spawn_file_actions_t actions;
    int error = pipe2(ends, O_CLOEXEC) ? errno : 0;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    error = error ? error : posix_spawnp(&child, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    char *text = NULL;
    size_t room = 0;
    FILE *output = must_have(fdopen(ends[0], "r"));
    bool has_text = getdelim(&text, &room, '\0', output) > 0;
    fclose(output);
    *ok = !error && waitpid(child, &status, 0) == child && status == 0 && has_text;
    if (!has_text) {
        free(text);
        text = allocate_text("--spatter needs python3 to read JSON: %s",
                             error ? strerror(error) : "it failed");
    }
    return text;
}

static bool add_case(Patterns *patterns, const List *fields, Problem *problem) {
    enum { NAME, TEXT, COUNT, WORK, THREADS, LOADED, STORED, LIST };
    const char *const *field = fields->items;
    bool stores = !same_text(field[STORED], "-");
    Grid grid = {(unsigned)strtoul(field[THREADS], NULL, 10), 1, strtoull(field[COUNT], NULL, 10)};
    PatternOptions options = {{IN_GLOBAL, stores ? STORE : LOAD, sizeof(double)}, grid};
    Pattern *pattern = patterns_add(patterns, options, field[TEXT]);
    pattern->name = field[NAME];
    pattern->work = strtod(field[WORK], NULL);
    pattern->list_sectors = NAN;
    uint32_t *list = NULL;
    size_t count = 0;
    for (char *at = (char *)field[LIST]; *at; count++) {
        list = pool_grow(list, count, sizeof *list);
        list[count] = (uint32_t)strtoul(at, &at, 10);
    }
    pattern->index = pattern->source = list_of(list, count);
    return expression_parse(&pattern->index, field[stores ? STORED : LOADED], problem) &&
           (!stores || expression_parse(&pattern->source, field[LOADED], problem)) &&
           pattern_prepare(pattern, problem);
}

bool patterns_of_spatter(Patterns *patterns, const char *path, Problem *problem) {
    *patterns = (Patterns){"spatter", "Spatter's kernels on doubles in global memory"};
    bool ok;
    char *text = translate_suite(path, &ok);
    List lines = list_split(text, "\n");
    patterns_hash(patterns, text, strlen(text));
    ok = ok || problem_set(problem, "%s", make_printable(text));
    free(text);
    for (size_t i = 0; ok && i < lines.count; i++) {
        List fields = list_split(lines.items[i], "\t");
        if (fields.count == 1) {
            list_add(&patterns->notes, "%s", lines.items[i]);
        } else {
            ok = add_case(patterns, &fields, problem);
        }
    }
    return ok;
}
