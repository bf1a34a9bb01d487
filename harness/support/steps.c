#include "harness/support/steps.h"

#include "harness/support/memory.h"
#include "harness/support/statistics.h"

#include <math.h>

// Ratios of y.
static const double LEVEL = 1.06;   // points this close are level: TLB misses add a few percent
static const double LEFT = 1.15;    // a curve has left a stretch when it is this far above its end
static const double DISTINCT = 1.2; // stretches are at least this far apart
// Ratios of x.
static const double NARROWEST = 1.2; // a slope is taken over at least this
static const double WIDEST = 1.4;    // and a wider gap counts as this, so that it hides no rise
// Slopes, on logarithmic axes.
static const double CALM = 0.4;          // a stretch is somewhere flatter than this
static const double LEAST_CHANGE = 0.15; // a step is this much steeper than both its sides
static const double NOISE_MARGIN = 8;    // and this many times steeper than noise would make it

// A point below both of the two before it is a dip, and is raised to its lowest neighbour.
static double without_dip(Curve curve, size_t i) {
    const CurvePoint *at = curve.at;
    double before = i >= 2 ? fmin(at[i - 2].y, at[i - 1].y) : 0;
    return at[i].y * LEVEL >= before ? at[i].y
           : i + 1 < curve.count     ? fmin(before, at[i + 1].y)
                                     : before;
}

// A larger working set is never faster. So each y is lowered to the least from there on, which
// removes spikes.
static double *lower_envelope(Curve curve) {
    double *y = pool_zeroed(curve.count, sizeof *y), least = INFINITY;
    for (size_t i = curve.count; i-- > 0;) {
        y[i] = least = fmin(least, without_dip(curve, i));
    }
    return y;
}

// Returns how many points have one: the last few have too little after them.
static size_t take_slopes(Curve curve, const double *y, double *slopes) {
    size_t count = 0;
    for (size_t end = 0; count < curve.count; count++) {
        while (end < curve.count && curve.at[end].x < curve.at[count].x * NARROWEST) {
            end++;
        }
        if (end == curve.count) {
            break;
        }
        double width = fmin(curve.at[end].x / curve.at[count].x, WIDEST);
        slopes[count] = log(y[end] / y[count]) / log(width);
    }
    return count;
}

// Most neighbours lie on one stretch, so their median difference is noise. Where it is larger than
// a stretch allows, the curve is sparse instead.
static double slope_noise(Curve curve) {
    double *differences = pool_zeroed(curve.count, sizeof *differences);
    size_t count = 0;
    for (; count + 1 < curve.count; count++) {
        differences[count] = fabs(log(curve.at[count + 1].y / curve.at[count].y));
    }
    double noise = median_of(differences, count);
    return noise < log(LEVEL) ? noise / log(NARROWEST) : 0;
}

static size_t median_point(Curve curve, size_t first, size_t last) {
    size_t count = last - first + 1, point = first;
    double *y = pool_zeroed(count, sizeof *y);
    for (size_t i = 0; i < count; i++) {
        y[i] = curve.at[first + i].y;
    }
    sort_ascending(y, count);
    while (curve.at[point].y != y[count / 2]) {
        point++;
    }
    return point;
}

static bool is_level_with(double y, double other) {
    return y <= other * LEVEL && other <= y * LEVEL;
}

Stretch stretch_around(Curve curve, size_t point) {
    size_t first = point, last = point;
    while (first > 0 && is_level_with(curve.at[first - 1].y, curve.at[point].y)) {
        first--;
    }
    while (last + 1 < curve.count && is_level_with(curve.at[last + 1].y, curve.at[point].y)) {
        last++;
    }
    return (Stretch){first, last, point};
}

typedef struct {
    Curve curve;
    const double *y, *slopes;
    double change; // the least change of slope that counts
    Stretch *found;
    size_t count, most;
} Search;

// The points from `first` to before `end` lie between two steps.
static void add_valley(Search *search, size_t first, size_t end, double least_slope) {
    if (least_slope > CALM) {
        return;
    }
    Curve curve = search->curve;
    const double *y = search->y;
    while (search->slopes[first] > least_slope + LEAST_CHANGE) {
        first++;
    }
    size_t last = end - 1;
    while (search->slopes[last] > least_slope + LEAST_CHANGE) {
        last--;
    }
    // The end is judged from the last calm point, since the stretch may have drifted up to it.
    double top = y[last] * LEVEL;
    while (last + 1 < curve.count && y[last + 1] <= top) {
        last++;
    }
    double typical = curve.at[median_point(curve, first, last)].y;
    while (first < last && y[first] * LEVEL * LEVEL < typical) {
        first++;
    }
    Stretch *previous = search->count ? &search->found[search->count - 1] : NULL;
    if (previous &&
        (first <= previous->last || typical < curve.at[previous->typical].y * DISTINCT)) {
        *previous = (Stretch){previous->first, last, median_point(curve, previous->first, last)};
    } else if (search->count < search->most) {
        search->found[search->count++] = (Stretch){first, last, median_point(curve, first, last)};
    }
}

// Steps are the peaks of the slope, and stretches the valleys between them. The tail of a soft step
// only ever gets flatter, so it is part of the next valley.
size_t find_stretches(Curve curve, Stretch *stretches, size_t most) {
    double *y = lower_envelope(curve), *slopes = pool_zeroed(curve.count, sizeof *slopes);
    size_t count = take_slopes(curve, y, slopes), first = 0;
    Search search = {curve,     y, slopes, fmax(LEAST_CHANGE, NOISE_MARGIN * slope_noise(curve)),
                     stretches, 0, most};
    bool in_valley = true;
    double extreme = INFINITY; // the least slope of the valley, or the greatest of the step
    for (size_t i = 0; i < count; i++) {
        double turn = in_valley ? slopes[i] - extreme : extreme - slopes[i];
        if (turn > search.change) {
            if (in_valley) {
                add_valley(&search, first, i, extreme);
            }
            in_valley = !in_valley;
            first = i;
        }
        extreme = turn < 0 || turn > search.change ? slopes[i] : extreme;
    }
    if (in_valley && count) {
        add_valley(&search, first, count, extreme);
    }
    return search.count;
}

// The first x after `point` from which the curve stays at `y` or above, or NaN.
static double reaches(Curve curve, size_t point, double y) {
    size_t first = curve.count;
    while (first > point + 1 && without_dip(curve, first - 1) >= y) {
        first--;
    }
    return first < curve.count ? curve.at[first].x : NAN;
}

Bracket step_after(Curve curve, Stretch stretch, const Stretch *next) {
    double typical = curve.at[stretch.typical].y;
    double to = next ? curve.at[next->typical].y : without_dip(curve, curve.count - 1);
    double *y = lower_envelope(curve), from = fmax(typical, y[stretch.last]);
    double left = fmin(from * LEFT, (from + to) / 2);
    double high = to >= typical * DISTINCT ? reaches(curve, stretch.last, left) : NAN;
    return (Bracket){isnan(high) ? NAN : curve.at[stretch.last].x, high};
}

bool may_hide_stretch(Curve curve, Stretch stretch, Stretch next, Bracket *end) {
    double arrival = reaches(curve, stretch.last, curve.at[next.typical].y / LEFT);
    *end = (Bracket){curve.at[stretch.last].x, arrival};
    // Two steps and a stretch between them take more than a doubling of x.
    return end->high > 2 * end->low;
}
