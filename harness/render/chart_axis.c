// Chooses an axis's scale, range and tics from the numbers on it.
#include "harness/render/chart.h"

#include "harness/results/meaning.h"

#include <math.h>
#include <string.h>

static const double CHARACTER_PIXELS = 6.6, SLANTED_PIXELS = 16;
enum { MOST_ROUND_TICS = 23 };
static const double SIDE_ROOM = 0.04; // of the range, beyond the first and last x
static const double LOG_SPAN = 30;    // values further apart get a log scale

double axis_position(const Axis *axis, double value) {
    for (size_t i = 0; axis->scale == SCALE_LIST && i < axis->tic_count; i++) {
        if (axis->listed[i] == value) {
            return (double)i;
        }
    }
    return value;
}

static double share_along(const Axis *axis, double at) {
    Range range = axis->range;
    return axis->scale == SCALE_LOG ? log(at / range.low) / log(range.high / range.low)
                                    : (at - range.low) / (range.high - range.low);
}

static void add_tic(Axis *axis, double at, ShortText label) {
    if (axis->tic_count < MAX_TICS && at >= axis->range.low && at <= axis->range.high) {
        axis->tics[axis->tic_count++] = (Tic){at, label};
    }
}

static bool labels_fit(const Axis *axis, double width_pixels) {
    for (const Tic *tic = axis->tics + 1; tic < axis->tics + axis->tic_count; tic++) {
        double apart = (share_along(axis, tic->at) - share_along(axis, tic[-1].at)) * width_pixels;
        size_t characters = strlen(tic->label.text) + strlen(tic[-1].label.text) + 2;
        if (apart < (double)characters / 2 * CHARACTER_PIXELS) {
            return false;
        }
    }
    return true;
}

// 1, 2 or 5 times a power of ten, so that `span` takes at most about `most` of them.
static double round_step(double span, double most) {
    double power = pow(10, floor(log10(span / most)));
    double steps = span / most / power;
    return power * (steps <= 1 ? 1 : steps <= 2 ? 2 : steps <= 5 ? 5 : 10);
}

static ShortText label_x(const Row *any, double x) {
    Row row = *any;
    row.x = x;
    row.x_text = "";
    return format_x(&row);
}

static bool is_power_of_two(double number) {
    int exponent;
    return frexp(number, &exponent) == 0.5;
}

// Every `stride`th round number: multiples of a step, or powers of a base on a log scale.
static void add_round_tics(Axis *axis, const Row *any, double base, int stride) {
    Range range = axis->range;
    bool is_log = axis->scale == SCALE_LOG;
    double step = is_log ? stride : round_step(range.high - range.low, 12.0 / stride);
    double first = ceil((is_log ? log(range.low) / log(base) : range.low) / step);
    axis->tic_count = 0;
    for (int i = 0; i < MAX_TICS; i++) {
        double at = is_log ? pow(base, (first + i) * step) : (first + i) * step + 0.0;
        add_tic(axis, at, label_x(any, at));
    }
}

static void set_range(Axis *axis, double low, double high) {
    if (axis->scale == SCALE_LOG) {
        double room = pow(high / low, SIDE_ROOM);
        axis->range = (Range){low / room, high * room};
    } else {
        double room = high > low ? (high - low) * SIDE_ROOM : fmax(1, fabs(low));
        axis->range = (Range){low - room, high + room};
    }
}

static void choose_x_axis(Axis *axis, Groups xs, double width_pixels, bool listed) {
    const Row *any = xs.at[0].at[0];
    double low = any->x;
    double high = xs.at[xs.count - 1].at[0]->x;
    double middle = xs.at[(xs.count - 1) / 2].at[0]->x;
    bool is_log = low > 0 && high >= 4 * low && middle - low < 0.35 * (high - low);
    axis->scale = is_log ? SCALE_LOG : SCALE_LINEAR;
    set_range(axis, low, high);

    bool crowded = false;
    size_t powers_of_two = 0;
    for (size_t i = 0; i < xs.count; i++) {
        double x = xs.at[i].at[0]->x;
        powers_of_two += is_power_of_two(x);
        crowded |= i && share_along(axis, x) - share_along(axis, xs.at[i - 1].at[0]->x) < 0.012;
    }
    if (xs.count <= MAX_TICS && (listed || *any->x_text || (crowded && !x_is_bytes(any)))) {
        axis->scale = SCALE_LIST;
        axis->range = (Range){-0.6, (double)xs.count - 0.4};
    }
    for (size_t i = 0; xs.count <= MAX_TICS && i < xs.count; i++) {
        const Row *row = xs.at[i].at[0];
        axis->listed[i] = row->x;
        add_tic(axis, axis->scale == SCALE_LIST ? (double)i : row->x, format_x(row));
    }
    if (axis->scale == SCALE_LIST) {
        // Where even slanted labels would touch, only some keep theirs.
        size_t every = (size_t)ceil((double)xs.count * SLANTED_PIXELS / width_pixels);
        every += every > 1 && every % 2; // so that those of 1, 2, 3 and so on are round
        for (size_t i = 0; i < axis->tic_count; i++) {
            *axis->tics[i].label.text = (char)((i + 1) % every ? '\0' : *axis->tics[i].label.text);
        }
        axis->slanted = !labels_fit(axis, width_pixels * (double)every);
        return;
    }
    double base = x_is_bytes(any) || 2 * powers_of_two > xs.count ? 2 : 10;
    for (int stride = 1;
         stride < 64 && (axis->tic_count % MAX_TICS == 0 || axis->tic_count > MOST_ROUND_TICS ||
                         !labels_fit(axis, width_pixels));
         stride++) {
        add_round_tics(axis, any, base, stride);
    }
}

Axis axis_for_x(Rows rows, double width_pixels, bool listed) {
    Rows sorted = {0};
    rows_extend(&sorted, rows);
    rows_sort_by_x(sorted);
    Groups xs = group_rows(sorted, BY_X);
    Axis axis = {0};
    choose_x_axis(&axis, xs, width_pixels, listed);
    return axis;
}

static void add_value_tic(Axis *axis, double at) {
    ShortText label;
    snprintf(label.text, sizeof label.text, at > 0 && at < 0.0005 ? "%.0e" : "%g", at);
    add_tic(axis, at, label);
}

Axis axis_for_values(Range values, bool linear) {
    Axis axis = {0};
    if (linear || !(values.low > 0) || values.high < LOG_SPAN * values.low) {
        axis.range = (Range){0, values.high > 0 ? values.high * 1.15 : 1};
        double step = round_step(axis.range.high, 8);
        for (int i = 0; i < MAX_TICS; i++) {
            add_value_tic(&axis, i * step);
        }
        return axis;
    }
    double span = values.high / values.low;
    axis.scale = SCALE_LOG;
    axis.range = (Range){values.low / pow(span, 0.05), values.high * pow(span, 0.13)};
    for (int decade = 0; decade < MAX_TICS; decade++) {
        double power = pow(10, floor(log10(axis.range.low)) + decade);
        add_value_tic(&axis, power);
        if (span < 1000) {
            add_value_tic(&axis, 2 * power);
            add_value_tic(&axis, 5 * power);
        }
    }
    return axis;
}
