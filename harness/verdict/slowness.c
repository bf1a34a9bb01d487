// Finds the groups of cases in which a card is slower than its standard.
#include "harness/verdict/checks.h"

#include "harness/answers/analyses.h"
#include "harness/results/meaning.h"
#include "harness/support/memory.h"
#include "harness/support/statistics.h"

#include <math.h>

// The median of fewer cases follows the noise of single ones, so they must lose far more.
enum { SMALLEST_PART = 5 };
static const double GROSS_LOSS = 0.25;

// Latency depends on where the measuring SM sits, which differs between healthy cards.
static const double LATENCY_TOLERANCES = 1.5;

// The gap between two kernels differs by 0.2 us from one process to the next, and a launch may have
// two.
static const double LAUNCH_GAPS_US = 0.4;
static const double LONG_LAUNCH_US = 40; // those gaps are at most 1% of it

// One setting alone, such as contended atomics of one type, has moved by 10% between sound runs.
static const double SETTING_LOSS = 0.15;

// The host's other users share its links, and small transfers measure its CPU.
static const double HOST_LINK_LOSS = 0.25;
static const double SMALLEST_TRANSFER_BYTES = 1 << 20;

Row relative_speed(Pair pair) {
    const Row *row = pair.row;
    Row speed = *row;
    speed.level = pair.base->level;
    speed.value = speedup(row, pair.base);
    speed.high = is_higher_better(row) ? row->high / pair.base->value : pair.base->value / row->low;
    if (row->time_us > 0 && speed.value < 1) {
        speed.value = fmin(1, speed.value * (1 + LAUNCH_GAPS_US / row->time_us));
    }
    return speed;
}

static bool describe_if_slow(List *reasons, Rows speeds, const char *part, double tolerance) {
    double *shares = pool_zeroed(speeds.count, sizeof *shares);
    const Row *worst = speeds.at[0];
    bool throttled = false;
    for (size_t i = 0; i < speeds.count; i++) {
        const Row *speed = speeds.at[i];
        // A few cases get the benefit of their intervals.
        shares[i] = speeds.count < SMALLEST_PART ? fmax(speed->value, speed->high) : speed->value;
        worst = speed->value < worst->value ? speed : worst;
        throttled |= *speed->flags && has_word(speed->flags, "throttled");
    }
    double share = median_of(shares, speeds.count);
    // A run has some hundred parts, so one of them is easily unlucky: three quarters of its cases
    // must be slow. The shares are now sorted.
    double deciding = *part ? shares[speeds.count * 3 / 4] : share;
    if (deciding >= 1 - tolerance * (measures(worst, MB_LATENCY) ? LATENCY_TOLERANCES : 1)) {
        return false;
    }
    list_add(reasons, "%s%s%s is %s %s over %zu case%s%s; worst is %s, by %s", worst->experiment,
             *part ? " " : "", part, format_percent(1 - share).text,
             measures(worst, MB_SCORE) ? "worse" : "slower", speeds.count, plural(speeds.count),
             throttled ? " (throttled)" : "", name_case(worst).text,
             format_percent(1 - worst->value).text);
    return true;
}

// Slow DRAM shows only at the DRAM end of a ladder, and a slow copy engine in one variant.
static bool describe_slow_parts(List *reasons, Rows speeds, unsigned keys, double tolerance) {
    Groups parts = group_rows(speeds, keys);
    bool slow = false;
    for (const Rows *part = parts.at; part < parts.at + parts.count; part++) {
        const Row *any = part->at[0];
        Phrase name = {""};
        const struct {
            unsigned key;
            const char *lead, *text;
        } words[] = {{BY_VARIANT, "", any->variant},
                     {BY_LEVEL, "in ", any->level},
                     {BY_PARAMS, "with ", any->params}};
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            if (keys & words[i].key && *words[i].text) {
                append_text(name.text, sizeof name.text, "%s%s%s", *name.text ? " " : "",
                            words[i].lead, words[i].text);
            }
        }
        if (part->count > 1 && name.text[0]) {
            double allowed = part->count < SMALLEST_PART ? fmax(tolerance, GROSS_LOSS) : tolerance;
            slow |= describe_if_slow(reasons, *part, name.text, allowed);
        }
    }
    return slow;
}

static bool is_on_the_card(const Row *speed) {
    return !crosses_host_link(speed);
}

static bool is_large_transfer(const Row *speed) {
    return crosses_host_link(speed) && (!x_is_bytes(speed) || speed->x >= SMALLEST_TRANSFER_BYTES);
}

static bool lost_half(const Row *speed) {
    return is_on_the_card(speed) && speed->value < 0.5;
}

static bool is_long_launch(const Row *speed) {
    return speed->time_us >= LONG_LAUNCH_US;
}

// The allowance for gaps hides a loss in short launches, so they must not outvote the long ones.
static bool describe_slow_long_launches(List *reasons, Rows speeds, double tolerance) {
    Rows long_ones = rows_where(speeds, is_long_launch);
    bool slow = long_ones.count >= SMALLEST_PART && 2 * long_ones.count <= speeds.count &&
                describe_if_slow(reasons, long_ones, "in long launches", tolerance);
    return slow;
}

static bool describe_slow_card(List *reasons, Rows speeds, double tolerance) {
    return describe_if_slow(reasons, speeds, "", tolerance) ||
           describe_slow_parts(reasons, speeds, BY_LEVEL, tolerance) ||
           describe_slow_parts(reasons, speeds, BY_VARIANT, tolerance) ||
           describe_slow_long_launches(reasons, speeds, tolerance) ||
           describe_slow_parts(reasons, speeds, BY_PARAMS, fmax(tolerance, SETTING_LOSS)) ||
           describe_slow_parts(reasons, speeds, BY_LEVEL | BY_VARIANT,
                               fmax(tolerance, SETTING_LOSS));
}

// Parts are left out, as their numbers mean other places on another card.
static void describe_slow_cases(List *reasons, Rows speeds, double tolerance) {
    for (size_t i = 0; i < speeds.count; i++) {
        const Row *speed = speeds.at[i];
        double loss = 1 - fmax(speed->value, speed->high);
        if (!is_part(speed) &&
            loss > tolerance * (measures(speed, MB_LATENCY) ? LATENCY_TOLERANCES : 1)) {
            list_add(reasons, "%s %s is %s slower, even at its best", speed->experiment,
                     name_case(speed).text, format_percent(loss).text);
        }
    }
}

static bool describe_slow_transfers(List *reasons, Rows speeds, double tolerance) {
    return describe_slow_parts(reasons, speeds, BY_PARAMS, tolerance) ||
           describe_slow_parts(reasons, speeds, BY_PARAMS | BY_VARIANT, tolerance) ||
           describe_if_slow(reasons, speeds, "", tolerance);
}

bool describe_slowness(List *reasons, List *notes, Rows speeds, double tolerance,
                       bool judges_singly) {
    Groups experiments = group_rows(speeds, BY_EXPERIMENT);
    size_t earlier = reasons->count;
    for (size_t i = 0; i < experiments.count; i++) {
        Rows on_card = rows_where(experiments.at[i], is_on_the_card);
        Rows transfers = rows_where(experiments.at[i], is_large_transfer);
        if (on_card.count && !describe_slow_card(reasons, on_card, tolerance) && judges_singly) {
            describe_slow_cases(reasons, on_card, fmax(tolerance, SETTING_LOSS));
        }
        if (transfers.count &&
            !describe_slow_transfers(reasons, transfers, fmax(tolerance, HOST_LINK_LOSS)) &&
            describe_slow_transfers(notes, transfers, tolerance)) {
            list_add(notes, "a host link may lose %s, as the host's other users share it",
                     format_percent(HOST_LINK_LOSS).text);
        }
    }
    if (reasons->count == earlier) {
        Rows strays = rows_where(speeds, lost_half);
        list_cases(notes, "", "at under half speed, in no slow group", strays);
    }
    return reasons->count > earlier;
}
