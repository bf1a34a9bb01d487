// An index whose route a test can change.
#pragma once

#include <membench/search.cuh>

template <typename Key> struct ForceRoute {
    membench::detail::Tables<Key, 1> tables;
    membench::detail::Route route;
    bool is_dense;

    __device__ void operator()(size_t) const {
        using namespace membench::detail;
        Plan plan = tables.by_route(0, route).plan;
        plan.is_dense = is_dense && plan.route != QUANTILES;
        *tables.plans = plan;
    }
};

template <typename Key> struct ForcedIndex : membench::BucketIndex<Key> {
    auto tables() const {
        auto all = membench::BucketIndex<Key>::tables(1);
        all.cell_bits = all.cell_bits_for(all.keys.count, membench::detail::MOST_CELL_BITS);
        return all;
    }

    void force(membench::detail::Route route, bool is_dense) {
        using namespace membench::detail;
        uint32_t count = tables().keys.count;
        Queue queue = {nullptr};
        queue.add(1,
                  MakePlans<Key, 1, uint32_t>{tables(), {nullptr, 1, count}, this->fault_code()});
        queue.add(1, ForceRoute<Key>{tables(), route, is_dense});
        queue.add(tables().buckets_before(count, 1), FillBuckets<Key, 1>{tables()});
    }
};
