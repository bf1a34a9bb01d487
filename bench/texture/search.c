#include "bench/common/checks.h"
#include "bench/user_table.h"
#include "harness/measure/gpu.h"
#include "kernels/texture/search_inputs.h"

#include <math.h>

// What each block of the indexed variant copies to shared memory before it starts.
enum { MOST_MAP_BYTES = 48 << 10 };

static size_t key_bytes(const Search *search) {
    return search->is_double ? sizeof(double) : sizeof(float);
}

static void sort(Point *point, void *numbers, uint32_t count) {
    void *scratch = point_allocate(point, sort_scratch_bytes(point->state, count));
    if (point_fits(point)) {
        sort_numbers(point->state, numbers, count, scratch);
    }
}

static void upload(Point *point, void *numbers, uint32_t count, const double *given,
                   size_t given_count) {
    double *on_device = point_allocate(point, given_count * sizeof *given);
    if (point_fits(point)) {
        cudaMemcpy(on_device, given, given_count * sizeof *given, cudaMemcpyHostToDevice);
        copy_numbers(point->state, numbers, count, on_device, (uint32_t)given_count);
    }
}

static void make_keys(Point *point, const Search *search) {
    if (user_table.keys) {
        upload(point, search->keys, search->key_count, user_table.keys, search->key_count);
        return;
    }
    if (point_fits(point)) {
        draw_keys(search, (Distribution)point->axis[SEARCH_DIST], point->seed);
    }
    sort(point, search->keys, search->key_count);
}

static void make_queries(Point *point, const Search *search) {
    if (user_table.queries) {
        upload(point, search->queries, search->query_count, user_table.queries,
               user_table.query_count);
    } else if (user_table.keys) {
        draw_queries_between_keys(search, point->seed);
    } else {
        draw_queries(search, (Distribution)point->axis[SEARCH_DIST], point->seed);
    }
    if (point->axis[SEARCH_ORDER] == ORDER_SORTED) {
        sort(point, search->queries, search->query_count);
    } else if (point->axis[SEARCH_ORDER] == ORDER_SAME) {
        repeat_first_query(search);
    }
}

static void set_up(Point *point) {
    Search *search = point->state;
    search->is_double = point->axis[SEARCH_TYPE];
    search->key_count = (uint32_t)point->axis[SEARCH_KEYS];
    search->query_count = (uint32_t)point->axis[SEARCH_QUERIES];
    search->keys = point_allocate(point, search->key_count * key_bytes(search));
    search->queries = point_allocate(point, search->query_count * key_bytes(search));
    search->answers = point_allocate(point, search->query_count * sizeof(uint32_t));
    make_keys(point, search);
    if (point_fits(point)) {
        make_queries(point, search);
    }
}

// The first build also loads the builder's kernels, so the second is the one timed.
static void build_index(Case *trial, size_t index_bytes) {
    void *storage = point_allocate(trial->point, index_bytes);
    for (int build = 0; storage && build < 2; build++) {
        gpu_start_timer(false);
        build_search_index(trial->state, (SearchMethod)trial->variant, storage);
        trial->row->build_us = gpu_stop_timer().microseconds;
    }
    trial->row->index_bytes = (double)index_bytes;
}

static void describe(Case *trial) {
    Search *search = trial->state;
    size_t table_bytes = search->key_count * key_bytes(search);
    size_t index_bytes = search_index_bytes(search, (SearchMethod)trial->variant);
    trial->row->work = search->query_count;
    declare_output(trial, search->answers, search->query_count * sizeof(uint32_t));
    if (index_bytes) {
        build_index(trial, index_bytes);
    } else if (trial->variant == SEARCH_TEXTURE) {
        search->texture =
            case_linear_texture(trial, search->keys, table_bytes, search->is_double ? 2 : 1);
    } else if (trial->variant == SEARCH_CONSTANT && table_bytes > CONSTANT_TABLE_BYTES) {
        case_skip(trial, "constant memory holds 64 KiB");
    }
}

static void prepare(Case *trial) {
    if (trial->variant == SEARCH_CONSTANT) {
        copy_keys_to_constant(trial->state);
    }
}

static Kernel launch(Case *trial) {
    return launch_search(trial->state, (SearchMethod)trial->variant);
}

static void verify(Case *trial) {
    require_no_mismatch(trial, check_search(trial->state, (SearchMethod)trial->variant));
}

static void expect(Case *trial, const Row *counted) {
    const Search *search = trial->state;
    double warps = ceil(counted->work / WARP_THREADS);
    double steps = floor(log2(search->key_count)) + 1;       // of a bisection, or one fewer
    double table_loads = counted->load_requests / warps - 1; // one load is the query's
    const char *loads = "global loads of the table a warp";
    explain_by(trial, "L2 sectors a lookup", counted->l2_sectors / counted->work);
    expect_only_if(trial, trial->variant == SEARCH_TEXTURE, "texture sectors a warp",
                   counted->texture_sectors / warps, fmax(steps - 1, 1));
    switch (trial->variant) {
    case SEARCH_CONSTANT:
        expect_at_least(trial, "constant requests a warp", counted->constant_requests / warps,
                        steps - 1);
        // fall through
    case SEARCH_TEXTURE:
        expect_between(trial, loads, table_loads, 0, 0);
        break;
    case SEARCH_THRUST:
        expect_at_least(trial, loads, table_loads, steps - 2);
        break;
    case SEARCH_BTREE: // two loads a node, one for the last key, and a short bisection at the end
        expect_between(trial, loads, table_loads, 1,
                       2 * ceil((steps + 1) / (search->is_double ? 2 : 3)) + 4);
        break;
    case SEARCH_INDEXED: {
        // Long runs of equal keys, or keys that defeat the maps, leave it to the bisection.
        bool may_bisect = user_table.keys || trial->point->axis[SEARCH_DIST] == DIST_EDGES;
        double query_sectors = warps * (double)key_bytes(search);
        double map_sectors = counted->blocks * MOST_MAP_BYTES / SECTOR_BYTES;
        double sectors =
            fmax(counted->load_sectors - query_sectors - map_sectors, 0) / counted->work;
        expect_between(trial, "sectors read a lookup", sectors, 0, may_bisect ? steps + 3 : 3);
        break;
    }
    case SEARCH_GATHER:
        expect_near(trial, loads, table_loads, 1, 0.01);
        break;
    default:
        expect_between(trial, loads, table_loads, steps - 1, steps);
    }
}

const Experiment texture_search = {
    .name = SEARCH_EXPERIMENT,
    .question = "Does tex1Dfetch beat plain loads for random lookups in a sorted table?",
    .revision = 1,
    .unit = UNIT_G_PER_S,
    .work_name = "lookups",
    .counters = "texture_sectors,constant_requests,blocks",
    .axes =
        {
            [SEARCH_KEYS] = {"keys", "1K,4K,16K,64K,250K,1M,4M,16M,64M,128M", .quick = "1K,1M",
                             .min = 1, .max = INT32_MAX},
            [SEARCH_DIST] = {"dist", "log,clustered", .choices = "log,uniform,clustered,edges"},
            [SEARCH_ORDER] = {"order", "random", .choices = "random,sorted,same"},
            [SEARCH_QUERIES] = {"queries", "16Mi", .min = 1, .max = MOST_USER_QUERIES},
            [SEARCH_TYPE] = {"type", "f32", .choices = "f32,f64", .omit_default = true},
        },
    .extra_points = "keys=1M order=sorted,same",
    .awkward_points =
        "keys=1,2,9,4097,300001 dist=uniform,clustered,edges queries=100003 type=f32,f64",
    .variants =
        {
            [SEARCH_GLOBAL] = {"global", "a bisection by plain loads"},
            [SEARCH_LDG] = {"ldg", "the same bisection by __ldg"},
            [SEARCH_TEXTURE] = {"tex1Dfetch", "the same bisection through a texture",
                                .versus = "global"},
            [SEARCH_CONSTANT] = {"constant", "the same bisection in constant memory"},
            [SEARCH_THRUST] = {"thrust", "thrust::lower_bound"},
            [SEARCH_BTREE] = {"btree", "membench::BTree in <membench/search.cuh>"},
            [SEARCH_INDEXED] = {"indexed", "membench::BucketIndex in <membench/search.cuh>",
                                .versus = "thrust"},
            [SEARCH_GATHER] = {"gather", "one random read a query, and no search",
                               .role = ROLE_REFERENCE},
        },
    .state_bytes = sizeof(Search),
    .set_up = set_up,
    .describe = describe,
    .prepare = prepare,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
