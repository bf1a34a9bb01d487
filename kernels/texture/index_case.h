// What the lookup experiments need to keep and time an index of <membench/search.cuh>.
#pragma once

#include <membench/experiment.h>

#include <string.h>

// Room for one, which C cannot name.
typedef struct {
    uint64_t opaque[8];
} PackedIndex;

// The first build also loads the builder's kernels, so the second is the one timed.
static inline double time_build(MbCase *c, size_t bytes,
                                void (*queue)(MbCase *c, MbStream stream)) {
    double us = 0;
    for (int build = 0; mb_fits(c) && build < 2; build++) {
        us = mb_time_us(c, queue);
        mb_set_figure(c, "build_us", us);
    }
    mb_set_figure(c, "index_bytes", (double)bytes);
    return us;
}

#ifdef __cplusplus
template <typename Index, typename... Arguments> PackedIndex build_packed(Arguments... arguments) {
    static_assert(sizeof(Index) <= sizeof(PackedIndex));
    Index index;
    index.build(arguments...);
    PackedIndex packed = {};
    memcpy(&packed, &index, sizeof index);
    return packed;
}

template <typename Index> Index unpack(const PackedIndex &packed) {
    Index index;
    memcpy(static_cast<void *>(&index), &packed, sizeof index);
    return index;
}
#endif
