// The mean cost of a pattern's requests, and on chip the choice of those to measure.
#include "harness/pattern/pattern.h"

#include <math.h>

// Off chip, so many requests are looked at. A long list is seldom regular, and so gets more.
enum { MOST_SAMPLED = 8192, MOST_SAMPLED_OF_LIST = 1 << 18 };

// About so many are measured on chip. No request costs as much as COSTS.
enum { MOST_MEASURED = 256, COSTS = 2 * MB_WARP_THREADS + 1 };

typedef Request (*GetRequest)(const void *context, uint64_t number);

// Steps of the golden ratio spread evenly. Odd ones also meet each phase of a period of 2, 4, 8 and
// so on equally often.
static uint64_t sampled_request(uint64_t number, uint64_t all) {
    uint64_t step = (uint64_t)((double)all * 0.6180339887498949) | 1;
    return number * step % all;
}

// Each cost that occurs gets its share of the places, and at least one.
static void choose_requests(Pattern *pattern, uint64_t all, const uint64_t *counts, GetRequest get,
                            const void *context) {
    uint64_t seen[COSTS] = {0}, taken[COSTS] = {0};
    pattern->requests = pool_zeroed(MOST_MEASURED + COSTS, sizeof(Request));
    pattern->shares = pool_zeroed(MOST_MEASURED + COSTS, sizeof(double));
    for (uint64_t i = 0; i < all; i++) {
        Request request = get(context, i);
        size_t cost = (size_t)request_cost(&request).actual;
        uint64_t places =
            all > MOST_MEASURED ? (counts[cost] * MOST_MEASURED + all - 1) / all : counts[cost];
        if (seen[cost]++ * places >= taken[cost] * counts[cost]) {
            taken[cost]++;
            pattern->shares[pattern->request_count] = (double)counts[cost] / (double)(places * all);
            pattern->requests[pattern->request_count++] = request;
        }
    }
}

void pattern_predict(Pattern *pattern, uint64_t request_count, GetRequest get,
                     const void *context) {
    uint64_t most = pattern->index.list_count > MOST_SAMPLED ? MOST_SAMPLED_OF_LIST : MOST_SAMPLED;
    bool is_sampled = !is_on_chip(pattern->access) && request_count > most;
    uint64_t count = is_sampled ? most : request_count, counts[COSTS] = {0};
    Cost sum = {0};
    double worst_waste = -1, squares = 0;
    for (uint64_t i = 0; i < count; i++) {
        Request request = get(context, is_sampled ? sampled_request(i, request_count) : i);
        Cost cost = request_cost(&request);
        sum = (Cost){sum.actual + cost.actual, sum.ideal + cost.ideal, sum.lines + cost.lines};
        squares += cost.actual * cost.actual;
        counts[(size_t)cost.actual]++;
        if (cost.actual - cost.ideal > worst_waste) {
            worst_waste = cost.actual - cost.ideal;
            pattern->worst = request;
        }
    }
    double n = (double)count, mean = sum.actual / n;
    pattern->cost = (Cost){mean, sum.ideal / n, sum.lines / n};
    pattern->cost_error = is_sampled ? sqrt(fmax(squares / n - mean * mean, 0) / n) : 0;
    if (is_on_chip(pattern->access)) {
        choose_requests(pattern, count, counts, get, context);
    }
}
