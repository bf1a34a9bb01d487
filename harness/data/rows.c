#include "harness/data/rows.h"

#include "harness/support/memory.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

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
    rows->at = grow_by_one(rows->at, rows->count, sizeof(const Row *));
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
    TEXT_COLUMN_OF(run),    TEXT_COLUMN_OF(label),      TEXT_COLUMN_OF(gpu),
    TEXT_COLUMN_OF(uuid),   TEXT_COLUMN_OF(experiment), TEXT_COLUMN_OF(variant),
    TEXT_COLUMN_OF(params), TEXT_COLUMN_OF(space),      TEXT_COLUMN_OF(level),
    TEXT_COLUMN_OF(status), NUMBER_COLUMN_OF(x),        NUMBER_COLUMN_OF(revision),
    TEXT_COLUMN_OF(host),
};

// Equal for equal numbers, and for any two that are missing.
static uint64_t number_bits(double number) {
    double plain = isnan(number) ? NAN : number + 0.0;
    uint64_t bits;
    memcpy(&bits, &plain, sizeof bits);
    return bits;
}

static uint64_t mix(uint64_t hash, uint64_t part) {
    hash = (hash ^ part) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    uint64_t word = 0;
    size_t left = strlen(text);
    for (; left >= sizeof word; left -= sizeof word, text += sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; *text; text++) {
        word = word << 8 | (unsigned char)*text;
    }
    return mix(hash, word);
}

static uint64_t hash_key(const Row *row, unsigned keys) {
    uint64_t hash = 0;
    for (const Column *column = key_columns; keys; keys >>= 1, column++) {
        if ((keys & 1) && column->is_text) {
            hash = hash_text(hash, row_text(row, column));
        } else if (keys & 1) {
            hash = mix(hash, number_bits(row_number(row, column)));
        }
    }
    return mix(hash, 0);
}

static bool same_key(const Row *a, const Row *b, unsigned keys) {
    for (const Column *column = key_columns; keys; keys >>= 1, column++) {
        if (!(keys & 1)) {
            continue;
        }
        // Equal text is mostly stored once.
        if (column->is_text
                ? row_text(a, column) != row_text(b, column) &&
                      strcmp(row_text(a, column), row_text(b, column)) != 0
                : number_bits(row_number(a, column)) != number_bits(row_number(b, column))) {
            return false;
        }
    }
    return true;
}

// Writes each row's group number, and returns the number of groups.
static size_t number_groups(Rows rows, unsigned keys, size_t *group_of) {
    size_t slot_count = 2 * rows.count + 1;
    size_t *slots = allocate_zeroed(slot_count, sizeof *slots); // a group's first row, plus one
    size_t count = 0;
    for (size_t i = 0; i < rows.count; i++) {
        if (i && same_key(rows.at[i - 1], rows.at[i], keys)) {
            group_of[i] = group_of[i - 1];
            continue;
        }
        size_t slot = hash_key(rows.at[i], keys) % slot_count;
        while (slots[slot] && !same_key(rows.at[slots[slot] - 1], rows.at[i], keys)) {
            slot = (slot + 1) % slot_count;
        }
        if (slots[slot]) {
            group_of[i] = group_of[slots[slot] - 1];
        } else {
            slots[slot] = i + 1;
            group_of[i] = count++;
        }
    }
    free(slots);
    return count;
}

Groups group_rows(Rows rows, unsigned keys) {
    size_t *group_of = allocate_zeroed(rows.count, sizeof *group_of);
    size_t count = number_groups(rows, keys, group_of);
    // One block holds the groups and, after them, their members.
    Rows *groups = allocate_zeroed(1, (count + 1) * sizeof(Rows) + rows.count * sizeof(Row *));
    for (size_t i = 0; i < rows.count; i++) {
        groups[group_of[i]].count++;
    }
    const Row **members = (const Row **)(groups + count);
    for (size_t i = 0; i < count; i++) {
        groups[i].at = members;
        members += groups[i].count;
        groups[i].count = 0;
    }
    for (size_t i = 0; i < rows.count; i++) {
        Rows *group = &groups[group_of[i]];
        group->at[group->count++] = rows.at[i];
    }
    free(group_of);
    return (Groups){groups, count};
}

size_t count_groups(Rows rows, unsigned keys) {
    Groups groups = group_rows(rows, keys);
    free(groups.at);
    return groups.count;
}
