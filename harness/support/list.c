#include "harness/support/list.h"

#include "harness/support/memory.h"

#include <stdlib.h>
#include <string.h>

static void add(List *list, const char *text, size_t length) {
    list->items = grow_by_one(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = must_have(strndup(text, length));
}

void list_add_split(List *list, const char *text, const char *separators) {
    while (text && *(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        add(list, text, length);
        text += length;
    }
}

List list_split(const char *text, const char *separators) {
    List list = {0};
    list_add_split(&list, text, separators);
    return list;
}

void list_add_once(List *list, const char *word) {
    if (!list_has(list, word)) {
        add(list, word, strlen(word));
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

void list_free(List *list) {
    for (size_t i = 0; i < list->count; i++) {
        free((char *)list->items[i]);
    }
    free(list->items);
    *list = (List){0};
}
