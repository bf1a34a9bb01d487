// The step finder on made-up caches, whose true sizes are known.
#include "harness/support/steps.h"
#include "tests/unit.h"

#include <stdlib.h>

enum { MOST_LEVELS = 4, MOST_POINTS = 2000, MOST_STRETCHES = 12, SEEDS = 300 };

// The share of loads that miss a cache, at a working set of `ratio` times its size.
typedef double MissShare(double ratio);

static double sharp(double ratio) {
    return ratio > 1;
}

// Sets that fill unevenly: all loads miss from 1.5 times the size.
static double ramp(double ratio) {
    return fmin(fmax(2 * (ratio - 1), 0), 1);
}

// The softest that a cache can be: it keeps what it can, however large the working set.
static double long_tail(double ratio) {
    return fmax(1 - 1 / ratio, 0);
}

typedef struct {
    size_t levels;
    double cycles[MOST_LEVELS], ends[MOST_LEVELS]; // the last level has no end
    MissShare *misses;
    double first_x, last_x, spacing;
    double noise; // the most that a point is off, as a share
} Card;

static double between(unsigned *seed, double low, double high) {
    return low * pow(high / low, (double)rand_r(seed) / RAND_MAX);
}

static Card random_card(unsigned *seed, MissShare *misses, double spacing, double noise) {
    Card card = {.misses = misses, .spacing = spacing, .noise = noise, .last_x = 8e9};
    card.levels = 3;
    card.first_x = between(seed, 2e3, 4e3);
    card.cycles[0] = between(seed, 25, 90);
    card.ends[0] = between(seed, 3e4, 2.5e5);
    card.cycles[1] = between(seed, 200, 350);
    card.ends[1] = between(seed, 8e6, 1.3e8);
    card.cycles[2] = card.cycles[1] * between(seed, 2, 3);
    return card;
}

static CurvePoint points[MOST_POINTS];

static Curve measure(const Card *card, unsigned *seed) {
    size_t count = (size_t)(log(card->last_x / card->first_x) / log(card->spacing)) + 1;
    assert_true(count <= MOST_POINTS);
    for (size_t i = 0; i < count; i++) {
        double x = card->first_x * pow(card->spacing, (double)i), y = card->cycles[0];
        for (size_t level = 1; level < card->levels; level++) {
            y += (card->cycles[level] - card->cycles[level - 1]) *
                 card->misses(x / card->ends[level - 1]);
        }
        points[i] = (CurvePoint){x, y * between(seed, 1 - card->noise, 1 + card->noise)};
    }
    return (Curve){points, count};
}

// `slack` is how far past its size a soft cache still gives its own latency.
static void assert_finds(const Card *card, Curve curve, double slack, double widest) {
    Stretch found[MOST_STRETCHES];
    size_t count = find_stretches(curve, found, MOST_STRETCHES);
    assert_int_equal(count, card->levels);
    for (size_t i = 0; i < count; i++) {
        assert_near(curve.at[found[i].typical].y / card->cycles[i], 1, 0.1);
        Bracket end = step_after(curve, found[i], i + 1 < count ? &found[i + 1] : NULL);
        if (i + 1 == count) {
            assert_true(isnan(end.low) && isnan(end.high));
        } else {
            assert_true(end.low <= card->ends[i] * slack && card->ends[i] < end.high);
            assert_true(end.high / end.low <= widest * 1.0001);
        }
    }
}

UNIT_TEST(a_sharp_step_is_bracketed_by_its_two_neighbours_in_spite_of_noise) {
    for (unsigned i = 0, seed = 1; i < SEEDS; i++) {
        Card card = random_card(&seed, sharp, between(&seed, 1.01, 2), 0.02);
        assert_finds(&card, measure(&card, &seed), 1, card.spacing);
    }
}

UNIT_TEST(a_soft_step_is_found_where_it_starts_and_its_tail_is_no_level) {
    for (unsigned i = 0, seed = 2; i < 2 * SEEDS; i++) {
        Card card = random_card(&seed, i % 2 ? ramp : long_tail, between(&seed, 1.01, 1.5), 0.01);
        assert_finds(&card, measure(&card, &seed), 1.15, 1.25 * card.spacing * card.spacing);
    }
}

UNIT_TEST(a_far_plateau_is_found_for_any_number_of_partitions) {
    for (unsigned i = 0, seed = 3; i < SEEDS; i++) {
        Card card = random_card(&seed, sharp, between(&seed, 1.01, 1.25), 0.01);
        card.levels = 4;
        card.ends[2] = card.ends[1] * (2 + i % 3);
        card.cycles[3] = card.cycles[2] * between(&seed, 1.28, 1.5);
        assert_finds(&card, measure(&card, &seed), 1, card.spacing);
    }
}

UNIT_TEST(a_level_outside_the_curve_is_not_made_up) {
    for (unsigned i = 0, seed = 4; i < SEEDS; i++) {
        Card card = random_card(&seed, sharp, between(&seed, 1.01, 1.5), 0.02);
        card.levels = 1 + i % 2;
        card.last_x = card.ends[card.levels - 1];
        assert_finds(&card, measure(&card, &seed), 1, card.spacing);
    }
}

UNIT_TEST(spikes_move_no_step) {
    for (unsigned i = 0, seed = 5; i < SEEDS; i++) {
        Card card = random_card(&seed, sharp, between(&seed, 1.01, 1.3), 0.01);
        Curve curve = measure(&card, &seed);
        // One just before a step cannot be told from the start of that step.
        for (size_t point = (size_t)rand_r(&seed) % 7; point + 1 < curve.count; point += 7) {
            points[point].y *=
                points[point + 1].y < 1.1 * points[point].y ? between(&seed, 1.1, 5) : 1;
        }
        assert_finds(&card, curve, 1, card.spacing);
    }
}

UNIT_TEST(a_dip_moves_no_step) {
    for (unsigned i = 0, seed = 8; i < SEEDS; i++) {
        Card card = random_card(&seed, sharp, between(&seed, 1.01, 1.3), 0.01);
        Curve curve = measure(&card, &seed);
        size_t point = i % 3 ? 2 + (size_t)rand_r(&seed) % (curve.count - 2) : curve.count - 1;
        // One just after a step cannot be told from a later step.
        points[point].y *=
            points[point].y < 1.1 * points[point - 2].y ? between(&seed, 0.05, 0.9) : 1;
        assert_finds(&card, curve, 1, card.spacing);
    }
}

UNIT_TEST(a_slow_drift_is_no_step) {
    for (unsigned i = 0, seed = 6; i < SEEDS; i++) {
        Card card = random_card(&seed, sharp, between(&seed, 1.01, 1.5), 0.005);
        Curve curve = measure(&card, &seed);
        for (size_t point = 0; point < curve.count; point++) { // 12% over the end of L2
            double ratio = points[point].x / card.ends[1];
            points[point].y *= ratio <= 1 ? pow(fmax(8 * ratio, 1), 0.055) : 1;
        }
        assert_finds(&card, curve, 1, card.spacing);
    }
}

UNIT_TEST(sparse_points_are_said_to_hide_a_stretch) {
    CurvePoint at[] = {{1, 275},  {2, 275},  {4, 275},   {8, 275},  {16, 275},
                       {32, 520}, {64, 680}, {128, 680}, {256, 680}};
    Curve curve = {at, sizeof at / sizeof *at};
    Stretch found[2];
    Bracket end;
    assert_int_equal(find_stretches(curve, found, 2), 2);
    assert_true(may_hide_stretch(curve, found[0], found[1], &end));
    assert_true(end.low == 16 && end.high == 64);
    at[5].y = 670;
    assert_int_equal(find_stretches(curve, found, 2), 2);
    assert_false(may_hide_stretch(curve, found[0], found[1], &end));
}

UNIT_TEST(any_curve_gives_stretches_that_are_in_order) {
    for (unsigned i = 0, seed = 7; i < 20 * SEEDS; i++) {
        Curve curve = {points, i % 40};
        for (size_t j = 0; j < curve.count; j++) {
            CurvePoint before = j ? points[j - 1] : (CurvePoint){1, 1};
            points[j] = (CurvePoint){before.x * between(&seed, 1.001, 1.6),
                                     before.y * between(&seed, 0.9, rand_r(&seed) % 3 ? 1.1 : 2)};
        }
        Stretch found[3];
        size_t count = find_stretches(curve, found, 3);
        for (size_t j = 0; j < count; j++) {
            assert_true(!j || found[j - 1].last < found[j].first);
            assert_true(found[j].first <= found[j].typical && found[j].typical <= found[j].last);
            assert_true(found[j].last < curve.count);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sharp_step_is_bracketed_by_its_two_neighbours_in_spite_of_noise),
        cmocka_unit_test(a_soft_step_is_found_where_it_starts_and_its_tail_is_no_level),
        cmocka_unit_test(a_far_plateau_is_found_for_any_number_of_partitions),
        cmocka_unit_test(a_level_outside_the_curve_is_not_made_up),
        cmocka_unit_test(spikes_move_no_step),
        cmocka_unit_test(a_dip_moves_no_step),
        cmocka_unit_test(a_slow_drift_is_no_step),
        cmocka_unit_test(sparse_points_are_said_to_hide_a_stretch),
        cmocka_unit_test(any_curve_gives_stretches_that_are_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
