// A list of words that owns its text. The zero value is the empty list.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char **items;
    size_t count;
} List;

// Cuts `text`, which may be NULL, at any of `separators`, and leaves out empty pieces.
List list_split(const char *text, const char *separators);
void list_add_split(List *list, const char *text, const char *separators);

// Adds a copy of `word` unless the list has it.
void list_add_once(List *list, const char *word);

// The position of `word`, or the list's count.
size_t list_find(const List *list, const char *word);
bool list_has(const List *list, const char *word);

void list_free(List *list);
