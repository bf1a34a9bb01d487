// The step finder: where a latency curve is flat, and where it steps up. Pure functions of the
// points, which know nothing about caches or cards.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Both are finite and above 0. A curve has its points in rising x.
typedef struct {
    double x, y;
} CurvePoint;

typedef struct {
    const CurvePoint *at;
    size_t count;
} Curve;

// A flat stretch, as positions in its curve.
typedef struct {
    size_t first, last;
    size_t typical; // its point of median y
} Stretch;

// Both ends are NaN if there is no step.
typedef struct {
    double low, high;
    double found; // by a search, or 0
} Bracket;

// Fills in at most `most` stretches in rising x, each clearly above the one before, and returns
// their number. Spikes, dips, a slow drift and the tail of a soft step make no stretch.
size_t find_stretches(Curve curve, Stretch *stretches, size_t most);

// The point, with those of its neighbours that are level with it.
Stretch stretch_around(Curve curve, size_t point);

// From the stretch's last x to the first at which the curve has clearly left it. `next` is the
// stretch after it, or NULL.
Bracket step_after(Curve curve, Stretch stretch, const Stretch *next);

// Whether the rise between two stretches is so long that sparse points or soft steps could hide a
// third. If so, `end` brackets where such a stretch would end.
bool may_hide_stretch(Curve curve, Stretch stretch, Stretch next, Bracket *end);
