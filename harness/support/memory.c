#include "harness/support/memory.h"

#include <ctype.h>
#include <search.h>
#include <stdarg.h>
#include <stdint.h>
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

// The capacity is always the next power of two, so it need not be stored.
static bool is_full(size_t count) {
    return (count & (count - 1)) == 0;
}

void *grow_by_one(void *items, size_t count, size_t item_bytes) {
    return is_full(count) ? must_have(reallocarray(items, count ? 2 * count : 1, item_bytes))
                          : items;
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

// Pools.

// Stands before each allocation, and links it into its pool.
typedef struct Block {
    _Alignas(max_align_t) struct Block *next;
    struct Block **link; // that points here
} Block;

static _Thread_local Block *thread_blocks;
static _Thread_local Pool *innermost;

// Also for a block that has moved.
static void *link_block(Block *block) {
    *block->link = block;
    if (block->next) {
        block->next->link = &block->next;
    }
    return block + 1;
}

static size_t block_bytes(size_t count, size_t item_bytes) {
    return count < PTRDIFF_MAX / item_bytes ? sizeof(Block) + count * item_bytes : PTRDIFF_MAX;
}

void *pool_zeroed(size_t count, size_t item_bytes) {
    Block *block = allocate_zeroed(1, block_bytes(count, item_bytes));
    block->link = innermost ? &innermost->blocks : &thread_blocks;
    block->next = *block->link;
    return link_block(block);
}

void *pool_grow(void *items, size_t count, size_t item_bytes) {
    if (!items) {
        return pool_zeroed(1, item_bytes);
    }
    if (!is_full(count)) {
        return items;
    }
    size_t bytes = block_bytes(count ? 2 * count : 1, item_bytes);
    return link_block(must_have(realloc((Block *)items - 1, bytes)));
}

static char *format_in_pool(const char *format, va_list arguments) {
    char *text;
    int length = vasprintf(&text, format, arguments);
    must_have(length < 0 ? NULL : text);
    char *kept = memcpy(pool_zeroed((size_t)length + 1, 1), text, (size_t)length);
    free(text);
    return kept;
}

char *pool_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_in_pool(format, arguments);
    va_end(arguments);
    return text;
}

static void release(const void *allocation) {
    Block *block = (Block *)allocation - 1;
    *block->link = block->next;
    if (block->next) {
        block->next->link = block->link;
    }
    free(block);
}

void pool_begin(Pool *pool) {
    *pool = (Pool){NULL, innermost};
    innermost = pool;
}

void pool_leave(Pool *pool) {
    innermost = innermost == pool ? pool->outer : innermost;
}

void pool_end(Pool *pool) {
    pool_leave(pool);
    for (Block *block = pool->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
}

static void keep_key(void *key) {
    (void)key;
}

void free_tree(void *root) {
    tdestroy(root, keep_key);
}

// Lists of words or lines.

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
    char *text = format_in_pool(format, arguments);
    va_end(arguments);
    list->items = pool_grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = text;
}

List list_copy(List list) {
    List copy = {0};
    for (size_t i = 0; i < list.count; i++) {
        list_add(&copy, "%s", list.items[i]);
    }
    return copy;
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
        release(list->items[i]);
    }
    if (list->items) {
        release(list->items);
    }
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
