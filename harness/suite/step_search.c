#include <membench/steps.h>

#include "harness/suite/case.h"
#include "harness/support/memory.h"
#include "harness/support/statistics.h"
#include "harness/support/steps.h"
#include "harness/support/text.h"

#include <math.h>
#include <stdlib.h>

static const double LADDER_RATIO = 1.1, RISE = 1.1, RESOLUTION = 1.0025;
enum { MOST_STRETCHES = 12, PLATEAU_POINTS = 5 };

static size_t round_down(const MbCurve *curve, double bytes) {
    return (size_t)bytes / curve->multiple_of * curve->multiple_of;
}

// The caller frees the points.
static CurvePoint *measure_ladder(MbCase *c, const MbCurve *curve, size_t *count) {
    CurvePoint *points = NULL;
    *count = 0;
    for (size_t bytes = curve->first_bytes; case_is_open(c);) {
        points = grow_by_one(points, *count, sizeof *points);
        points[(*count)++] = (CurvePoint){(double)bytes, curve->cycles(c, bytes)};
        if (bytes >= curve->last_bytes) {
            break;
        }
        size_t next = round_down(curve, (double)bytes * LADDER_RATIO);
        next = next > bytes ? next : bytes + curve->multiple_of;
        bytes = next < curve->last_bytes ? next : curve->last_bytes;
    }
    return points;
}

// A plateau may drift, so only its last points count.
static double height_at_end(Curve ladder, Stretch stretch) {
    double heights[PLATEAU_POINTS];
    size_t count = 0;
    for (; count < PLATEAU_POINTS && stretch.first + count <= stretch.last; count++) {
        heights[count] = ladder.at[stretch.last - count].y;
    }
    return median_of(heights, count);
}

// One more point at each end keeps the crossing inside, even where a point lies right on it.
static MbStep widen(Curve ladder, Stretch stretch, Bracket bracket) {
    size_t high = stretch.last;
    while (high + 1 < ladder.count && ladder.at[high].x <= bracket.high) {
        high++;
    }
    return (MbStep){(size_t)ladder.at[stretch.last - (stretch.last > stretch.first)].x,
                    (size_t)ladder.at[high].x, RISE * height_at_end(ladder, stretch)};
}

size_t mb_find_steps(MbCase *c, const MbCurve *curve, MbStep *steps, size_t most) {
    if (!curve->multiple_of || !curve->first_bytes || curve->last_bytes <= curve->first_bytes) {
        mb_fail(c, "its curve needs a .multiple_of, and sizes that rise from above 0");
        return 0;
    }
    Curve ladder;
    CurvePoint *points = measure_ladder(c, curve, &ladder.count);
    ladder.at = points;
    Stretch stretches[MOST_STRETCHES];
    size_t count =
        points && case_is_open(c) ? find_stretches(ladder, stretches, MOST_STRETCHES) : 0;
    size_t found = 0;
    for (size_t i = 0; i < count && found < most; i++) {
        Bracket end = step_after(ladder, stretches[i], i + 1 < count ? &stretches[i + 1] : NULL);
        if (!isnan(end.low)) {
            steps[found++] = widen(ladder, stretches[i], end);
        }
    }
    free(points);
    if (!found && case_is_open(c)) {
        mb_skip(c, "no clear step from %s to %s", format_bytes((double)curve->first_bytes).text,
                format_bytes((double)curve->last_bytes).text);
        measurement_flag(c->measurement, "no-step", NULL);
    }
    return found;
}

MbStep mb_narrow_step(MbCase *c, const MbCurve *curve, MbStep step) {
    while (case_is_open(c) && (double)step.high_bytes > (double)step.low_bytes * RESOLUTION) {
        size_t middle = round_down(curve, (double)(step.low_bytes + step.high_bytes) / 2);
        if (middle <= step.low_bytes) {
            break;
        }
        if (curve->cycles(c, middle) > step.cycles) {
            step.high_bytes = middle;
        } else {
            step.low_bytes = middle;
        }
    }
    return step;
}
