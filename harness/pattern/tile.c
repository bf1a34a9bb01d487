#include "harness/pattern/tile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Combinations of swizzles are many, so each search among them ends after so many requests.
enum { MOST_TRIED_REQUESTS = 1 << 19 };

static const double ROUNDING = 1e-9;

static uint32_t mask_of(Swizzle swizzle) {
    return ((1U << swizzle.bits) - 1) << swizzle.base;
}

static uint32_t offset_of(const Layout *layout, TilePlace place) {
    uint32_t plain = place.row * layout->pitch + place.column, offset = plain;
    for (size_t i = 0; i < layout->swizzle_count; i++) {
        Swizzle swizzle = layout->swizzles[i];
        uint32_t source =
            swizzle.is_by_row ? place.row >> swizzle.shift << swizzle.base : plain >> swizzle.shift;
        offset ^= source & mask_of(swizzle);
    }
    return offset;
}

typedef struct {
    const Tile *tile;
    const Layout *layout;
    const TileAccess *access;
} Placement;

static Request request_of(const void *context, uint64_t number) {
    const Placement *placement = context;
    Request request = {placement->access->access, MB_WARP_THREADS};
    for (unsigned lane = 0; lane < MB_WARP_THREADS; lane++) {
        request.addresses[lane] =
            offset_of(placement->layout, placement->access->requests[number][lane]) *
            (uint64_t)placement->tile->element_bytes;
    }
    return request;
}

typedef struct {
    const Tile *tile;
    double ideal; // the sum over the accesses, which no layout changes
    size_t tried_requests;
} Search;

// Replaces `best` if the layout is cheaper, or as cheap and smaller. It gives up once it cannot be.
static void try_layout(Search *search, Layout layout, Layout *best) {
    const Tile *tile = search->tile;
    // A swizzle moves an element within a block, so the last block must be whole.
    uint64_t elements = (uint64_t)tile->rows * layout.pitch;
    for (size_t i = 0; i < layout.swizzle_count; i++) {
        uint64_t block = 1U << (layout.swizzles[i].base + layout.swizzles[i].bits);
        elements = (elements + block - 1) / block * block;
    }
    layout.bytes = elements * tile->element_bytes;
    double most = best->wavefronts + (layout.bytes < best->bytes ? ROUNDING : -ROUNDING);
    layout.wavefronts = search->ideal;
    for (size_t i = 0; i < tile->access_count; i++) {
        Placement placement = {tile, &layout, &tile->accesses[i]};
        size_t count = tile->accesses[i].request_count;
        Cost sum = {0};
        for (size_t j = 0; j < count && layout.wavefronts < most; j++, search->tried_requests++) {
            Request request = request_of(&placement, j);
            Cost cost = request_cost(&request);
            sum = (Cost){sum.actual + cost.actual, sum.ideal + cost.ideal};
            layout.wavefronts += (cost.actual - cost.ideal) / (double)count;
        }
        layout.costs[i] = (Cost){sum.actual / (double)count, sum.ideal / (double)count};
    }
    if (layout.wavefronts < most && layout.bytes <= MOST_SHARED_BYTES) {
        *best = layout;
    }
}

static bool is_power_of_two(unsigned number) {
    return !(number & (number - 1));
}

// Those that change the banks and keep `unit` elements together, with the fewest bits first.
static Swizzle *list_swizzles(const Tile *tile, unsigned pitch, unsigned unit, size_t *count) {
    Swizzle *all = NULL;
    unsigned bank_bits = (unsigned)__builtin_ctz(LINE_BYTES / tile->element_bytes);
    *count = 0;
    for (unsigned bits = 1; bits <= bank_bits; bits++) {
        for (unsigned base = (unsigned)__builtin_ctz(unit); base + bits <= bank_bits; base++) {
            bool fits_row = pitch % (1U << (base + bits)) == 0 && !is_power_of_two(pitch);
            for (unsigned shift = 0; fits_row && 1U << shift < tile->rows; shift++) {
                all = pool_grow(all, *count, sizeof *all);
                all[(*count)++] = (Swizzle){bits, base, shift, true};
            }
            for (unsigned shift = bits; 1U << (base + shift) < tile->rows * pitch; shift++) {
                all = pool_grow(all, *count, sizeof *all);
                all[(*count)++] = (Swizzle){bits, base, shift};
            }
        }
    }
    return all;
}

// Each bit is changed only by higher ones, so swizzles together are still one to one.
static void try_swizzles(Search *search, unsigned pitch, unsigned unit, Layout *best) {
    size_t count;
    const Swizzle *all = list_swizzles(search->tile, pitch, unit, &count);
    for (size_t i = 0; i < count; i++) {
        try_layout(search, (Layout){pitch, {all[i]}, 1}, best);
    }
    search->tried_requests = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i && search->tried_requests < MOST_TRIED_REQUESTS; j++) {
            if (all[i].is_by_row == all[j].is_by_row) {
                try_layout(search, (Layout){pitch, {all[j], all[i]}, 2}, best);
            }
        }
    }
}

// Adds or removes one XOR of two bits at a time, and also takes the steps that gain nothing.
static void walk_swizzles(Search *search, unsigned pitch, unsigned unit, Layout *best) {
    size_t count, singles = 0;
    Swizzle *all = list_swizzles(search->tile, pitch, unit, &count);
    for (size_t i = 0; i < count && all[i].bits == 1; i++) {
        all[singles] = all[i];
        singles += !all[i].is_by_row;
    }
    Layout here = {pitch, .wavefronts = INFINITY};
    search->tried_requests = 0;
    for (uint64_t step = 0; singles && best->wavefronts > search->ideal + ROUNDING &&
                            search->tried_requests++ < MOST_TRIED_REQUESTS;
         step++) {
        Layout next = here;
        uint64_t chance = mb_random_bits(0, step);
        if (next.swizzle_count == MOST_SWIZZLES || (next.swizzle_count && chance % 2)) {
            next.swizzles[(chance >> 8) % next.swizzle_count] =
                next.swizzles[next.swizzle_count - 1];
            next.swizzle_count--;
        }
        if (chance % 8 != 1) {
            next.swizzles[next.swizzle_count++] = all[(chance >> 32) % singles];
        }
        here.bytes = UINT64_MAX;
        try_layout(search, next, &here);
        *best = here.wavefronts < best->wavefronts - ROUNDING ? here : *best;
    }
    // What the walk picked up in vain is dropped.
    for (size_t i = best->swizzle_count; best->swizzle_count > 2 && i-- > 0;) {
        Layout fewer = *best, kept = {.bytes = UINT64_MAX, .wavefronts = best->wavefronts};
        fewer.swizzles[i] = fewer.swizzles[--fewer.swizzle_count];
        try_layout(search, fewer, &kept);
        *best = kept.pitch ? kept : *best;
    }
}

static int compare_layouts(const void *left, const void *right) {
    const Layout *a = left, *b = right;
    if (fabs(a->wavefronts - b->wavefronts) > ROUNDING) {
        return a->wavefronts < b->wavefronts ? -1 : 1;
    }
    if (a->bytes != b->bytes) {
        return a->bytes < b->bytes ? -1 : 1;
    }
    return (int)a->swizzle_count - (int)b->swizzle_count;
}

bool tile_find_layouts(Tile *tile, Problem *problem) {
    Search search = {tile};
    unsigned unit = 1; // the elements of the widest access
    for (const TileAccess *access = tile->accesses; access < tile->accesses + tile->access_count;
         access++) {
        unsigned elements = access->access.bytes / tile->element_bytes;
        unit = elements > unit ? elements : unit;
        Placement placement = {tile, &(Layout){tile->columns}, access};
        for (size_t i = 0; i < access->request_count; i++) {
            Request request = request_of(&placement, i);
            search.ideal += request_cost(&request).ideal / (double)access->request_count;
        }
    }
    unsigned pitch = (tile->columns + unit - 1) / unit * unit;
    Layout aligned = {.wavefronts = INFINITY};
    try_layout(&search, (Layout){pitch}, &aligned);
    if (!aligned.pitch) {
        return problem_set(problem,
                           "the tile does not fit shared memory once its rows are aligned");
    }
    Layout padded = aligned, swizzled = aligned;
    for (unsigned more = unit; more < LINE_BYTES / tile->element_bytes; more += unit) {
        try_layout(&search, (Layout){pitch + more}, &padded);
    }
    try_swizzles(&search, pitch, unit, &swizzled);
    if (padded.wavefronts > search.ideal + ROUNDING) {
        walk_swizzles(&search, pitch, unit, &swizzled);
    }
    tile->layouts[tile->layout_count++] = aligned;
    if (padded.pitch != pitch) {
        tile->layouts[tile->layout_count++] = padded;
    }
    if (swizzled.swizzle_count) {
        tile->layouts[tile->layout_count++] = swizzled;
    }
    qsort(tile->layouts, tile->layout_count, sizeof(Layout), compare_layouts);
    return true;
}

bool is_plain(const Tile *tile, const Layout *layout) {
    return layout->pitch == tile->columns && !layout->swizzle_count;
}

bool has_conflicts(const Tile *tile, const Layout *layout) {
    bool has_any = false;
    for (size_t i = 0; i < tile->access_count; i++) {
        has_any |= layout->costs[i].actual > layout->costs[i].ideal;
    }
    return has_any;
}

// Most swizzles take bits of the row and change only the column, and are clearer when written so.
static Swizzle in_terms_of_row(Swizzle swizzle, unsigned pitch) {
    unsigned row_bit = (unsigned)__builtin_ctz(pitch);
    if (!swizzle.is_by_row && is_power_of_two(pitch) && swizzle.base + swizzle.bits <= row_bit &&
        swizzle.base + swizzle.shift >= row_bit) {
        return (Swizzle){swizzle.bits, swizzle.base, swizzle.base + swizzle.shift - row_bit, true};
    }
    return swizzle;
}

Phrase layout_index(const Layout *layout) {
    Phrase plain = phrase("row*%u + col", layout->pitch), terms = no_phrase;
    bool is_within_row = true;
    for (size_t i = 0; i < layout->swizzle_count; i++) {
        Swizzle swizzle = in_terms_of_row(layout->swizzles[i], layout->pitch);
        Phrase term = phrase("(((%s) >> %u) & %u)", plain.text, swizzle.shift, mask_of(swizzle));
        if (swizzle.is_by_row) {
            term = swizzle.shift ? phrase("(row >> %u)", swizzle.shift) : phrase("row");
            term = phrase("(%s & %u)", term.text, (1U << swizzle.bits) - 1);
            term = swizzle.base ? phrase("(%s << %u)", term.text, swizzle.base) : term;
        }
        terms = phrase("%s ^ %s", terms.text, term.text);
        is_within_row &= swizzle.is_by_row;
    }
    return !layout->swizzle_count ? plain
           : is_within_row        ? phrase("row*%u + (col%s)", layout->pitch, terms.text)
                                  : phrase("(%s)%s", plain.text, terms.text);
}

Phrase layout_as_cute(const Layout *layout) {
    Swizzle swizzle = layout->swizzles[0];
    return layout->swizzle_count == 1 && !swizzle.is_by_row
               ? phrase("Swizzle<%u,%u,%u>", swizzle.bits, swizzle.base, swizzle.shift)
               : no_phrase;
}

Patterns tile_patterns(const Tile *tile) {
    Patterns patterns = {"tile"};
    for (const Layout *layout = tile->layouts; layout < tile->layouts + tile->layout_count;
         layout++) {
        for (size_t i = 0; i < tile->access_count; i++) {
            const TileAccess *access = &tile->accesses[i];
            const char *text = pool_text("%ux%u %s in %s", tile->rows, tile->columns, access->text,
                                         layout_index(layout).text);
            Pattern *pattern = patterns_add(&patterns, (PatternOptions){access->access}, text);
            const char *kind = layout->swizzle_count    ? "swizzled"
                               : is_plain(tile, layout) ? "plain"
                                                        : pool_text("pitch%u", layout->pitch);
            pattern->name = pool_text("%s-%zu-%s", kind, i + 1, operation_names[access->access.op]);
            pattern->element_bytes = tile->element_bytes;
            pattern->span_bytes = layout->bytes;
            pattern_predict(pattern, access->request_count, request_of,
                            &(Placement){tile, layout, access});
            patterns_hash(&patterns, text, strlen(text));
        }
    }
    return patterns;
}
