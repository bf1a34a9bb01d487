// The tables and queries of texture/interpolate, and their right results.
#include "kernels/texture/interpolate.h"

#include <membench/reference.cuh>

#include <numeric>
#include <random>
#include <vector>

using namespace membench;

namespace {

template <typename T> T *allocate(MbCase *c, size_t count) {
    return static_cast<T *>(mb_allocate(c, count * sizeof(T)));
}

template <typename T> T *upload(MbCase *c, const std::vector<T> &values) {
    T *copy = allocate<T>(c, values.size());
    if (copy) {
        cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    }
    return copy;
}

// Each table has two keys, and from about half to one and a half times an even share of the rest.
std::vector<uint32_t> draw_offsets(size_t key_count, size_t table_count, uint32_t seed) {
    std::vector<uint32_t> offsets(table_count + 1);
    double share = static_cast<double>(key_count - 2 * table_count) / table_count;
    for (size_t table = 1; table < table_count; table++) {
        double place = table + (mb_random_fraction(seed, table) - 0.5) / 2;
        offsets[table] = static_cast<uint32_t>(2 * table + place * share);
    }
    offsets[table_count] = key_count;
    return offsets;
}

// The materials are dealt their tables in turn from one shuffled deck, so that 12 of them use all
// 355.
std::vector<uint16_t> deal_tables(uint32_t table_count, uint32_t visits, uint32_t seed) {
    std::vector<uint16_t> deck(table_count), lists(MATERIALS * visits);
    std::iota(deck.begin(), deck.end(), 0);
    std::shuffle(deck.begin(), deck.end(), std::mt19937(seed));
    for (size_t i = 0; i < lists.size(); i++) {
        lists[i] = deck[i % table_count];
    }
    return lists;
}

double read_key(const Tables &tables, size_t i) {
    double key = 0;
    cudaMemcpy(&key, tables.keys + i, sizeof key, cudaMemcpyDeviceToHost);
    return key;
}

} // namespace

void make_tables(MbCase *c, Job *job, size_t key_count, size_t table_count,
                 Distribution distribution) {
    std::vector<uint32_t> offsets = draw_offsets(key_count, table_count, mb_seed(c));
    Keys keys = allocate_keys(c, key_count, KEY_F64);
    Tables tables =
        job->tables = {static_cast<double *>(keys.at),     allocate<double>(c, key_count),
                       allocate<double2>(c, key_count),    upload(c, offsets),
                       static_cast<uint32_t>(table_count), keys.count};
    if (!upload_keys(c, keys, "table")) {
        draw_keys(c, keys, distribution);
        sort_parts(c, keys, offsets.data(), table_count);
    }
    if (!mb_fits(c)) {
        return;
    }
    uint32_t seed = ~mb_seed(c);
    for_each_index(key_count, [=] __device__(size_t i) {
        tables.values[i] = mb_random_fraction(seed, i);
        tables.pairs[i] = {tables.keys[i], tables.values[i]};
    });
    job->lowest = read_key(tables, 0);
    // Logarithmic bins cannot start at 0.
    job->lowest = job->lowest != 0 ? job->lowest : read_key(tables, offsets[1] / 1024 + 1);
    job->median = read_key(tables, offsets[1] / 2);
    job->highest = read_key(tables, offsets[1] - 1);
}

void make_job_queries(MbCase *c, Job *job, size_t lookups, Distribution distribution,
                      QueryOrder order) {
    const Tables &tables = job->tables;
    uint32_t visits = std::min<uint32_t>(tables.count, MOST_VISITS);
    Keys x = allocate_keys(c, std::max<size_t>(lookups / visits, 1), KEY_F64);
    Queries &queries = job->queries = {static_cast<double *>(x.at),  nullptr, nullptr,
                                       allocate<double>(c, x.count), x.count, visits};
    make_queries(c, x, {tables.keys, tables.key_count, KEY_F64}, distribution);
    std::vector<uint32_t> offsets = {0, x.count};
    if (tables.count > 1) {
        std::vector<uint8_t> materials(x.count);
        offsets.assign(MATERIALS + 1, 0);
        for (size_t i = 0; i < x.count; i++) {
            materials[i] = order == ORDER_SORTED ? i * MATERIALS / x.count
                                                 : mb_random_bits(mb_seed(c) + 3, i) % MATERIALS;
            offsets[materials[i] + 1]++;
        }
        std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
        queries.materials = upload(c, materials);
        queries.lists = upload(c, deal_tables(tables.count, visits, mb_seed(c)));
    }
    if (order == ORDER_SORTED) {
        sort_parts(c, x, offsets.data(), offsets.size() - 1);
    } else if (order == ORDER_SAME) {
        repeat_first_key(c, x);
    }
}

// Written apart from the measured kernels: the textbook's search, and the other form of the line.
void work_out_results(MbCase *c, Job *job) {
    Tables tables = job->tables;
    Queries queries = job->queries;
    auto *expected = job->expected = allocate<double>(c, queries.count);
    auto *intervals = job->intervals =
        allocate<uint32_t>(c, size_t{queries.count} * queries.visits);
    if (!mb_fits(c)) {
        return;
    }
    for_each_index(queries.count, [=] __device__(size_t i) {
        double x = queries.x[i], sum = 0;
        for (uint32_t visit = 0; visit < queries.visits; visit++) {
            uint32_t table =
                queries.lists ? queries.lists[queries.materials[i] * queries.visits + visit] : 0;
            uint32_t left = tables.offsets[table], right = tables.offsets[table + 1] - 1;
            while (right - left > 1) {
                uint32_t middle = (left + right) / 2;
                (x < tables.keys[middle] ? right : left) = middle;
            }
            double low = tables.keys[left], high = tables.keys[right];
            double weight = x >= high ? 0 : x <= low ? 1 : (high - x) / (high - low);
            sum += weight * tables.values[left] + (1 - weight) * tables.values[right];
            intervals[visit * queries.count + i] = left;
        }
        expected[i] = sum;
    });
}

double largest_interpolation_error(const Job *job) {
    const double *results = job->queries.results, *expected = job->expected;
    return largest_error(job->queries.count, [=] __device__(size_t i) {
        return static_cast<float>(results[i] - expected[i]);
    });
}
