#include "harness/support/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

void *must_have(void *allocation) {
    if (!allocation) {
        fputs("bench: out of host memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return allocation;
}

void *allocate_zeroed(size_t count, size_t item_bytes) {
    return must_have(calloc(count ? count : 1, item_bytes));
}

void *grow_by_one(void *items, size_t count, size_t item_bytes) {
    // The capacity is always the next power of two, so it need not be stored.
    bool full = (count & (count - 1)) == 0;
    return full ? must_have(reallocarray(items, count ? 2 * count : 1, item_bytes)) : items;
}

void *allocate_shared(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return must_have(memory == MAP_FAILED ? NULL : memory);
}

char *allocate_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must_have(length < 0 ? NULL : text);
}

// A list of words or lines that owns its text.

void list_add_split(List *list, const char *text, const char *separators) {
    while (text && *(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        list_add(list, "%.*s", (int)length, text);
        text += length;
    }
}

List list_split(const char *text, const char *separators) {
    List list = {0};
    list_add_split(&list, text, separators);
    return list;
}

void list_add(List *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    list->items = grow_by_one(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = must_have(length < 0 ? NULL : text);
}

void list_add_once(List *list, const char *word) {
    if (!list_has(list, word)) {
        list_add(list, "%s", word);
    }
}

size_t list_find(const List *list, const char *word) {
    size_t position = 0;
    while (position < list->count && strcmp(list->items[position], word) != 0) {
        position++;
    }
    return position;
}

bool list_has(const List *list, const char *word) {
    return list_find(list, word) < list->count;
}

static int alphabetically(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void list_sort(List *list) {
    if (list->count) {
        qsort(list->items, list->count, sizeof *list->items, alphabetically);
    }
}

bool has_item(const char *items, const char *separators, const char *item) {
    size_t length = strlen(item);
    for (const char *at = items; at && length && (at = strstr(at, item)); at++) {
        if ((at == items || strchr(separators, at[-1])) && strchr(separators, at[length])) {
            return true;
        }
    }
    return false;
}

void list_free(List *list) {
    for (size_t i = 0; i < list->count; i++) {
        free((char *)list->items[i]);
    }
    free(list->items);
    *list = (List){0};
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Two letters swapped are one edit, like a letter added, dropped or changed.
static size_t edit_distance(const char *typed, const char *name) {
    size_t height = strlen(typed) + 1, width = strlen(name) + 1;
    size_t *costs = allocate_zeroed(height * width, sizeof *costs);
    for (size_t at = 1; at < height * width; at++) {
        size_t i = at / width, j = at % width;
        if (i == 0 || j == 0) {
            costs[at] = i + j;
            continue;
        }
        costs[at] = smaller(costs[at - width - 1] + !same_letter(typed[i - 1], name[j - 1]),
                            smaller(costs[at - width], costs[at - 1]) + 1);
        if (i > 1 && j > 1 && same_letter(typed[i - 1], name[j - 2]) &&
            same_letter(typed[i - 2], name[j - 1])) {
            costs[at] = smaller(costs[at], costs[at - 2 * width - 2] + 1);
        }
    }
    size_t distance = costs[height * width - 1];
    free(costs);
    return distance;
}

bool problem_unknown_name(Problem *problem, const char *kind, const char *typed,
                          const char *const *choices, size_t choice_count) {
    const char *nearest = NULL;
    size_t nearest_distance = strlen(typed + strspn(typed, "-")) / 3 + 2;
    for (size_t i = 0; i < choice_count; i++) {
        size_t distance = edit_distance(typed, choices[i]);
        if (distance < nearest_distance) {
            nearest = choices[i];
            nearest_distance = distance;
        }
    }
    problem_set(problem, "unknown %s '%.80s'.", kind, typed);
    if (nearest) {
        append_text(problem->text, sizeof problem->text, " Did you mean '%s'?", nearest);
    }
    for (size_t i = 0; i < choice_count; i++) {
        append_text(problem->text, sizeof problem->text, "%s%s",
                    i ? ", " : " Choose from: ", choices[i]);
    }
    return false;
}
