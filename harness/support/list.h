// A list of words or lines that owns its text. The zero value is the empty list.
#pragma once

#include "harness/support/problem.h"
#include <stddef.h>

typedef struct {
    const char **items;
    size_t count;
} List;

// Cuts `text`, which may be NULL, at any of `separators`, and leaves out empty pieces.
List list_split(const char *text, const char *separators);
void list_add_split(List *list, const char *text, const char *separators);

void list_add(List *list, const char *format, ...) PRINTF_LIKE(2);

// Adds a copy of `word` unless the list has it.
void list_add_once(List *list, const char *word);

// The position of `word`, or the list's count.
size_t list_find(const List *list, const char *word);
bool list_has(const List *list, const char *word);

// Whether list_split(items, separators) would have it.
bool has_item(const char *items, const char *separators, const char *item);

void list_sort(List *list);
void list_free(List *list);
