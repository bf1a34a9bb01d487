#pragma once

#include "kernels/texture/index_case.h"
#include "kernels/texture/keys.h"

#include <membench/resources.h>

typedef enum {
    INTERPOLATE_GLOBAL,
    INTERPOLATE_TEXTURE,
    INTERPOLATE_HASH_GRID,
    INTERPOLATE_HASH_GRID_PAIRS,
    INTERPOLATE_HASH_GRID_TUNED,
    INTERPOLATE_HASH_GRID_COUNTS,
    INTERPOLATE_INDEXED_SEPARATE,
    INTERPOLATE_INDEXED,
    INTERPOLATE_INDEXED_SORT,
    INTERPOLATE_NO_SEARCH,
} InterpolationMethod;

enum { MATERIALS = 12, MOST_VISITS = 34 };

// Everything that a pointer in these structs leads to is on the device.

// Packed one after the other.
typedef struct {
    double *keys, *values;
    double2 *pairs;    // the same again, each key beside its value
    uint32_t *offsets; // where each table starts, and the last ends
    uint32_t count, key_count;
} Tables;

// A query is an x and a material, which is a list of tables. Its result is the sum of their values
// at x. With one table, there are no materials.
typedef struct {
    double *x;
    uint8_t *materials;
    uint16_t *lists; // `visits` tables for each material
    double *results;
    uint32_t count, visits;
    bool is_staggered; // each warp starts at another place in its lists
} Queries;

// Bins of equal width. For each table and each edge of a bin, it has the interval there.
// With counts, that is followed by sixteen 2-bit counts of the keys in each 16th of the bin.
typedef struct {
    uint32_t *starts;
    uint32_t bins;
    bool is_logarithmic;
    double lowest, bins_per_unit;
} HashGrid;

#ifdef __CUDACC__
// The upper half of a double serves as its logarithm, which only has to keep the order.
__device__ inline double place_in(const HashGrid &grid, double x) {
    double along = grid.is_logarithmic ? __double2hiint(x) : x;
    return (along - grid.lowest) * grid.bins_per_unit;
}

__device__ inline uint32_t bin_of(const HashGrid &grid, double x) {
    return min(__double2uint_rz(place_in(grid, x)), grid.bins - 1);
}
#endif

typedef struct {
    Tables tables;
    Queries queries;
    double *expected;
    uint32_t
        *intervals; // the position of each lookup's left key: query q's visit v is at v * count + q
    double lowest, median, highest; // of the keys
    cudaTextureObject_t key_texture, value_texture;
} Job;

// What one method has prepared, and its launch shape.
typedef struct {
    InterpolationMethod method;
    HashGrid grid;
    void *storage, *sort_scratch;
    PackedIndex index;
    unsigned threads, sort_bits;
    unsigned kept; // sixteenths of the pairs, which L2 is not told to evict first
} Interpolator;

// interpolate_inputs.cu. These allocate what they fill.
MB_EXTERN_C void make_tables(MbCase *c, Job *job, size_t key_count, size_t table_count,
                             Distribution distribution);
MB_EXTERN_C void make_job_queries(MbCase *c, Job *job, size_t lookups, Distribution distribution,
                                  QueryOrder order);
MB_EXTERN_C void work_out_results(MbCase *c, Job *job);
MB_EXTERN_C double largest_interpolation_error(const Job *job);

// interpolate.cu
MB_EXTERN_C HashGrid plan_hash_grid(const Job *job, uint32_t bins); // without its starts
MB_EXTERN_C size_t interpolator_bytes(const Job *job, const Interpolator *own);
MB_EXTERN_C void build_interpolator(const Job *job, Interpolator *own, cudaStream_t stream);
MB_EXTERN_C MbKernel launch_interpolation(const Job *job, const Interpolator *own,
                                          cudaStream_t stream);

// interpolate_sort.cu. Queues a sort by material and by the leading bits of x, and returns where
// the queries' numbers will be, in that order.
MB_EXTERN_C size_t query_sort_bytes(const Job *job);
MB_EXTERN_C const uint32_t *sort_queries(const Job *job, const Interpolator *own,
                                         cudaStream_t stream);
