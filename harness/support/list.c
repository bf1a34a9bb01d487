#include "harness/support/list.h"

#include "harness/support/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
