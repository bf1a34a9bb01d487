#include "bench/experiments.h"

#define EXPERIMENTS(EACH)                                                                          \
    EACH(global_stream)                                                                            \
    EACH(global_bandwidth)                                                                         \
    EACH(global_latency)                                                                           \
    EACH(global_stride)                                                                            \
    EACH(global_pitch)                                                                             \
    EACH(global_bloom)                                                                             \
    EACH(texture_search)                                                                           \
    EACH(texture_bandwidth)                                                                        \
    EACH(texture_latency)                                                                          \
    EACH(texture_locality)                                                                         \
    EACH(texture_filter)                                                                           \
    EACH(texture_handoff)                                                                          \
    EACH(local_sine)                                                                               \
    EACH(local_cosine)                                                                             \
    EACH(local_exp)                                                                                \
    EACH(local_spill)                                                                              \
    EACH(local_array)                                                                              \
    EACH(local_latency)                                                                            \
    EACH(shared_banks)                                                                             \
    EACH(shared_latency)                                                                           \
    EACH(shared_transpose)                                                                         \
    EACH(shared_staging)                                                                           \
    EACH(shared_cluster)                                                                           \
    EACH(constant_broadcast)                                                                       \
    EACH(constant_bandwidth)                                                                       \
    EACH(constant_latency)                                                                         \
    EACH(sync_iterate)                                                                             \
    EACH(sync_hazards)                                                                             \
    EACH(transfer_copy)

#define DECLARE(name) extern const Experiment name;
EXPERIMENTS(DECLARE)

#define ADDRESS(name) &(name),
const Experiment *const all_experiments[] = {EXPERIMENTS(ADDRESS) NULL};
