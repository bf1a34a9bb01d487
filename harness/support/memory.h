// Host allocations for bookkeeping. They exit with 1 when memory runs out, so callers need no
// check.
#pragma once

#include "harness/support/text.h"

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// Passes through the result of a libc call that returns NULL only when memory ran out.
void *must_have(void *allocation) __attribute__((returns_nonnull));

// The caller frees what these return.

void *allocate_zeroed(size_t count, size_t item_bytes) __attribute__((returns_nonnull));

// Makes room for one more item in an array that holds `count` and has only ever grown this way.
void *grow_by_one(void *items, size_t count, size_t item_bytes) __attribute__((returns_nonnull));

// Zeroed, and shared with the processes that are forked later. munmap frees it.
void *allocate_shared(size_t bytes) __attribute__((returns_nonnull));

char *allocate_text(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

// Memory that nobody frees by hand. It belongs to the thread's innermost pool, or if there is none,
// to the thread until the program ends. A loop over files or runs gives each turn a pool.

void *pool_zeroed(size_t count, size_t item_bytes) __attribute__((returns_nonnull));
char *pool_text(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

// As grow_by_one. The array stays in the pool of its first item.
void *pool_grow(void *items, size_t count, size_t item_bytes) __attribute__((returns_nonnull));

typedef struct Pool {
    struct Block *blocks;
    struct Pool *outer;
} Pool;

void pool_begin(Pool *pool); // it must not move until its end
void pool_leave(Pool *pool); // it takes no more, so that results can be copied out of it
void pool_end(Pool *pool);   // leaves it, if need be, and frees all that it holds

// Frees the nodes of a tree of tsearch, but not its keys.
void free_tree(void *root);

// A list of words or lines, with copies of their text in the pool. The zero value is the empty
// list.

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

List list_copy(List list);
void list_sort(List *list);
void list_free(List *list); // before its pool's end, for a list that is made very often

// Sets "unknown KIND 'TYPED'", with the nearest choice if one is close, and all choices. False.
bool problem_unknown_name(Problem *problem, const char *kind, const char *typed,
                          const char *const *choices, size_t choice_count);
