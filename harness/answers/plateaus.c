// The plateaus of a latency curve: which level each belongs to, and where it ends.
#include "harness/answers/analyses.h"

#include "harness/results/meaning.h"
#include "harness/support/memory.h"

#include <math.h>
#include <string.h>

// A stretch of the curve with its level, which is NULL while it has none.
typedef struct {
    Stretch stretch;
    const char *level;
} Named;

typedef struct {
    Rows rows;
    Curve curve; // a point for each row
    Named at[MAX_PLATEAUS];
    size_t count;
} Naming;

static bool is_on_a_curve(const Row *row) {
    return is_latency(row) && row->x > 0 && row->value > 0;
}

// The plainest curve stands for its space: a baseline without settings, and then the longest.
static bool is_preferred(Rows curve, Rows other) {
    const Row *a = curve.at[0], *b = other.at[0];
    const int differences[] = {
        same_text(b->role, "baseline") - same_text(a->role, "baseline"),
        !*b->params - !*a->params,
        (other.count > curve.count) - (other.count < curve.count),
        strcmp(a->experiment, b->experiment),
        strcmp(a->variant, b->variant),
        strcmp(a->params, b->params),
    };
    size_t i = 0;
    while (i + 1 < COUNT_OF(differences) && !differences[i]) {
        i++;
    }
    return differences[i] < 0;
}

// The level that served most of the stretch's rows alone, or NULL.
static const char *level_of_rows(Rows curve, Stretch stretch) {
    Rows pure = rows_where((Rows){curve.at + stretch.first, stretch.last - stretch.first + 1},
                           has_pure_level);
    Groups levels = group_rows(pure, BY_LEVEL);
    Rows most = {0};
    for (size_t i = 0; i < levels.count; i++) {
        most = levels.at[i].count > most.count ? levels.at[i] : most;
    }
    const char *level = most.count ? most.at[0]->level : NULL;
    return level;
}

static const Named *find_level(const Named *first, const Named *end, const char *level) {
    while (first < end && !(first->level && same_text(first->level, level))) {
        first++;
    }
    return first < end ? first : NULL;
}

// `near` is L2's first stretch, or NULL.
static bool is_beyond_l2(const Naming *naming, const Named *named, const Named *near) {
    const Row *last = naming->rows.at[named->stretch.last];
    bool is_last = named + 1 == naming->at + naming->count;
    if (find_level(naming->at, named, "DRAM")) {
        return true;
    }
    if (!near) {
        return is_last && last->x > 2 * last->l2_bytes;
    }
    // Only the driver's size tells a mixed plateau from DRAM where the curve ends on it, or where a
    // step of the TLB follows.
    double partitions = last->x / naming->curve.at[near->stretch.last].x;
    return partitions > MAX_PARTITIONS || (partitions > 3 && last->x > 2 * last->l2_bytes) ||
           (is_last && !(last->x < 1.25 * last->l2_bytes));
}

// The rows name no single level on L2's mixed plateau, where some loads go to DRAM, or near a
// capacity without counters. NULL if the stretch may be only a pause between two levels.
static const char *level_by_place(const Naming *naming, const Named *named) {
    const Row *first = naming->rows.at[named->stretch.first],
              *last = naming->rows.at[named->stretch.last];
    const Named *end = naming->at + naming->count, *near = find_level(naming->at, named, "L2");
    // A second "L2" may be DRAM: that name is inferred from the driver's size, which can be too
    // large.
    if (named->level && !(near && same_text(named->level, "L2"))) {
        return named->level;
    }
    if (is_beyond_l2(naming, named, near)) {
        return "DRAM";
    }
    if (!near && find_level(named, end, "L2")) {
        return NULL;
    }
    if (!*first->level && named == naming->at && last->x < MB_MIB) {
        return "L1";
    }
    // A curve that starts in the upper half of L2 may start on the mixed plateau.
    bool has_start = near || last->x >= 2 * naming->curve.at[0].x;
    return has_start && (!*first->level || strstr(first->level, "L2")) ? "L2" : NULL;
}

// A sparse curve, as from --quick, may have a single point in a level.
static void add_lone_levels(Naming *naming) {
    for (size_t i = 0; i < naming->curve.count && naming->count < MAX_PLATEAUS; i++) {
        const Row *row = naming->rows.at[i];
        Named *end = naming->at + naming->count, *place = naming->at;
        if (!has_pure_level(row) || find_level(naming->at, end, row->level)) {
            continue;
        }
        while (place < end && place->stretch.last < i) {
            place++;
        }
        if (place == end || place->stretch.first > i) {
            memmove(place + 1, place, (size_t)(end - place) * sizeof *place);
            *place = (Named){stretch_around(naming->curve, i), row->level};
            naming->count++;
        }
    }
}

static void name_stretches(Naming *naming) {
    Stretch stretches[MAX_PLATEAUS];
    naming->count = find_stretches(naming->curve, stretches, MAX_PLATEAUS);
    for (size_t i = 0; i < naming->count; i++) {
        naming->at[i] = (Named){stretches[i], level_of_rows(naming->rows, stretches[i])};
    }
    add_lone_levels(naming);
    for (Named *named = naming->at; named < naming->at + naming->count; named++) {
        named->level = level_by_place(naming, named);
    }
}

static Plateau describe(const Naming *naming, const Named *named) {
    const Named *end = naming->at + naming->count, *next = named + 1 < end ? named + 1 : NULL;
    const Row **rows = naming->rows.at;
    Stretch stretch = named->stretch;
    Plateau plateau = {
        .level = named->level,
        .typical = rows[stretch.typical],
        .first = rows[stretch.first],
        .last = rows[stretch.last],
        .cycles = EMPTY_RANGE,
        .end = step_after(naming->curve, stretch, next ? &next->stretch : NULL),
        .level_end = {NAN, NAN},
    };
    for (size_t i = stretch.first; i <= stretch.last; i++) {
        range_include(&plateau.cycles, rows[i]->value);
    }
    for (const Named *earlier = naming->at; earlier < named; earlier++) {
        plateau.step += earlier->level && same_text(earlier->level, named->level);
    }
    if (find_level(named + 1, end, named->level)) {
        return plateau;
    }
    // Only L2 comes in partitions, and only the way to DRAM shows whether it does.
    Bracket wider;
    if (!same_text(named->level, "L2") || plateau.step) {
        plateau.level_end = plateau.end;
    } else if (next && !isnan(plateau.end.low)) {
        plateau.level_end =
            may_hide_stretch(naming->curve, stretch, next->stretch, &wider) ? wider : plateau.end;
    }
    return plateau;
}

static Plateaus plateaus_of_curve(Rows rows) {
    rows_sort_by_x(rows);
    CurvePoint *points = pool_zeroed(rows.count, sizeof *points);
    for (size_t i = 0; i < rows.count; i++) {
        points[i] = (CurvePoint){rows.at[i]->x, rows.at[i]->value};
    }
    Naming naming = {rows, {points, rows.count}};
    name_stretches(&naming);
    Plateaus found = {0};
    for (const Named *named = naming.at; named < naming.at + naming.count; named++) {
        if (named->level) {
            found.at[found.count++] = describe(&naming, named);
        }
    }
    return found;
}

Plateaus find_plateaus(Rows rows) {
    Rows latencies = rows_where(rows, is_on_a_curve), chosen = {0};
    Groups curves = group_rows(latencies, BY_EXPERIMENT | BY_VARIANT | BY_PARAMS);
    for (size_t i = 0; i < curves.count; i++) {
        chosen = !i || is_preferred(curves.at[i], chosen) ? curves.at[i] : chosen;
    }
    Plateaus found = chosen.count ? plateaus_of_curve(chosen) : (Plateaus){0};
    found.curve_count = curves.count;
    return found;
}

bool is_mixed_plateau(const char *level, size_t step) {
    return step == 1 && same_text(level, "L2");
}

Phrase step_name(const char *level, size_t step) {
    return is_mixed_plateau(level, step) ? phrase("far hits and DRAM")
                                         : phrase("step %zu", step + 1);
}

Phrase plateau_name(const char *level, size_t step) {
    return step ? phrase("%s, %s", level, step_name(level, step).text) : phrase("%s", level);
}
