// Finds the layout of a shared tile that serves a kernel's accesses best.
#pragma once

#include "harness/pattern/pattern.h"

enum { MOST_TILE_ACCESSES = 16, MOST_SWIZZLES = 8, MOST_LAYOUTS = 3 };

typedef struct {
    uint32_t row, column;
} TilePlace;

typedef struct {
    const char *text;
    Access access;
    TilePlace (*requests)[MB_WARP_THREADS];
    size_t request_count;
    unsigned warps, loops; // that make them; 0 if it is the same for all
} TileAccess;

// XORs `bits` bits of the offset, from bit `base` up, with those `shift` places higher: CuTe's
// Swizzle<bits, base, shift>. If `is_by_row`, they come from bit `shift` of the row instead.
typedef struct {
    unsigned bits, base, shift;
    bool is_by_row;
} Swizzle;

typedef struct {
    unsigned pitch; // in elements
    Swizzle swizzles[MOST_SWIZZLES];
    size_t swizzle_count;
    uint64_t bytes;
    Cost costs[MOST_TILE_ACCESSES]; // the mean of each access's requests
    double wavefronts;              // their sum
} Layout;

typedef struct {
    unsigned rows, columns, element_bytes;
    TileAccess accesses[MOST_TILE_ACCESSES];
    size_t access_count;
    // Best first: the best swizzle and the best padding, where they help, and the plain layout if
    // it keeps the accesses aligned.
    Layout layouts[MOST_LAYOUTS];
    size_t layout_count;
} Tile;

// `shape` is "ROWSxCOLUMNS", and each access "OP:BYTES:ROW,COLUMN". Where the grid has a zero, an
// access is made by as many warps or turns of the loop as stay within the tile. In tile_reader.c.
bool tile_read(Tile *tile, const char *shape, PatternOptions options, const List *accesses,
               Problem *problem);

// False if no layout that fits shared memory keeps the accesses aligned.
bool tile_find_layouts(Tile *tile, Problem *problem);

bool is_plain(const Tile *tile, const Layout *layout);
bool has_conflicts(const Tile *tile, const Layout *layout);

// An expression of `row` and `col`, in elements.
Phrase layout_index(const Layout *layout);

// "Swizzle<3,3,3>" if one says the same of the offset in rows of its pitch, or "".
Phrase layout_as_cute(const Layout *layout);

// For measuring: a pattern for each access of each layout, in that order.
Patterns tile_patterns(const Tile *tile);
