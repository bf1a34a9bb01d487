#include "kernels/texture/search.h"

#include <math.h>

enum { KEYS, DIST, ORDER, QUERIES, TYPE };

// What each block of the indexed variant copies to shared memory before it starts.
enum { MOST_MAP_BYTES = 48 << 10 };
// What a lookup reads of the maps or quantiles where they stay in global memory.
enum { MOST_ROUTE_SECTORS = 9 };
enum { MANY_KEYS = 16000, FEWEST_SLOW_KEYS = 1000000 };

static void set_up_point(MbCase *c) {
    Search *search = mb_state(c);
    Distribution distribution = (Distribution)mb_axis(c, DIST);
    search->keys = allocate_keys(c, mb_axis(c, KEYS), (KeyType)mb_axis(c, TYPE));
    search->queries = allocate_keys(c, mb_axis(c, QUERIES), search->keys.type);
    search->answers = mb_allocate(c, search->queries.count * sizeof(uint32_t));
    if (!upload_keys(c, search->keys, "table")) {
        draw_keys(c, search->keys, distribution);
        sort_keys(c, search->keys);
    }
    make_queries(c, search->queries, search->keys, distribution);
    if (mb_axis(c, ORDER) == ORDER_SORTED) {
        sort_keys(c, search->queries);
    } else if (mb_axis(c, ORDER) == ORDER_SAME) {
        repeat_first_key(c, search->queries);
    }
}

// A slow search needs fewer lookups to hide what a launch costs once. Only random queries are alike
// in every part of their array.
static uint32_t lookups_of(const MbCase *c) {
    const Search *search = mb_state(c);
    bool is_random = mb_axis(c, ORDER) == ORDER_RANDOM && !mb_input(c, "queries", NULL);
    bool is_slow = mb_variant(c) <= SEARCH_THRUST && search->keys.count >= FEWEST_SLOW_KEYS;
    uint32_t most = !is_random                         ? UINT32_MAX
                    : mb_variant(c) == SEARCH_CONSTANT ? 2 * MB_MIB
                    : is_slow                          ? 8 * MB_MIB
                                                       : UINT32_MAX;
    return search->queries.count < most ? search->queries.count : most;
}

static void queue_build(MbCase *c, cudaStream_t stream) {
    build_search_index(mb_state(c), (SearchMethod)mb_variant(c), *(void **)mb_case_state(c),
                       stream);
}

static void set_up_case(MbCase *c) {
    Search *search = mb_state(c);
    size_t table_bytes = search->keys.count * key_bytes(search->keys.type);
    size_t index_bytes = search_index_bytes(search, (SearchMethod)mb_variant(c));
    mb_set_work(c, lookups_of(c));
    mb_set_output(c, search->answers, lookups_of(c) * sizeof(uint32_t));
    if (index_bytes) {
        *(void **)mb_case_state(c) = mb_allocate(c, index_bytes);
        time_build(c, index_bytes, queue_build);
    } else if (mb_variant(c) == SEARCH_TEXTURE) {
        search->texture = mb_linear_texture(c, search->keys.at, table_bytes,
                                            (int)key_bytes(search->keys.type) / 4);
    } else if (mb_variant(c) == SEARCH_CONSTANT && table_bytes > CONSTANT_TABLE_BYTES) {
        mb_skip(c, "constant memory holds 64 KiB");
    }
}

static void prepare(MbCase *c, cudaStream_t stream) {
    if (mb_variant(c) == SEARCH_CONSTANT) {
        copy_keys_to_constant(mb_state(c), stream);
    }
}

// The point's search, with the queries of this case.
static Search search_of(const MbCase *c) {
    Search search = *(const Search *)mb_state(c);
    search.queries.count = lookups_of(c);
    return search;
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    Search search = search_of(c);
    search.threads = mb_variant(c) == SEARCH_THRUST ? 0 : mb_shape(c, "threads");
    search.queries_per_thread = mb_variant(c) < SEARCH_THRUST || mb_variant(c) == SEARCH_INDEXED
                                    ? mb_shape(c, "queries")
                                    : 1;
    search.stages_maps = mb_variant(c) == SEARCH_INDEXED && mb_shape(c, "staged");
    return launch_search(&search, (SearchMethod)mb_variant(c), stream);
}

static void verify(MbCase *c) {
    Search search = search_of(c);
    mb_require_no_mismatch(c, check_search(&search, (SearchMethod)mb_variant(c)));
}

static void expect(MbCase *c) {
    const Search *search = mb_state(c);
    double warps = ceil(mb_work(c) / MB_WARP_THREADS);
    double steps = floor(log2(search->keys.count)) + 1;              // of a bisection, or one fewer
    double table_loads = mb_counter(c, "load_requests") / warps - 1; // one load is the query's
    double spare = 0.01 * steps; // for threads past the last query
    const char *loads = "global loads of the table per warp";
    switch (mb_variant(c)) {
    case SEARCH_CONSTANT:
        mb_expect_at_least(c, "constant requests per warp",
                           mb_counter(c, "constant_requests") / warps, steps - 1);
        // fall through
    case SEARCH_TEXTURE:
        mb_expect_between(c, loads, table_loads, 0, spare);
        break;
    case SEARCH_THRUST:
        mb_expect_at_least(c, loads, table_loads, steps - 2);
        break;
    case SEARCH_BTREE: // two loads per node, one for the last key, and a short bisection at the end
        mb_expect_between(c, loads, table_loads, 1,
                          2 * ceil((steps + 1) / (key_bytes(search->keys.type) == 8 ? 2 : 3)) + 4);
        break;
    case SEARCH_INDEXED: {
        // A small table, or keys that defeat every route, leave it to a bisection.
        bool may_bisect = mb_input(c, "table", NULL) || mb_axis(c, DIST) == DIST_EDGES ||
                          mb_axis(c, DIST) == DIST_SELF_SIMILAR || search->keys.count < MANY_KEYS;
        bool is_staged = mb_shape(c, "staged");
        double query_sectors = warps * (double)key_bytes(search->keys.type);
        double map_sectors =
            is_staged ? mb_counter(c, "blocks") * MOST_MAP_BYTES / MB_SECTOR_BYTES : 0;
        double sectors =
            fmax(mb_counter(c, "load_sectors") - query_sectors - map_sectors, 0) / mb_work(c);
        mb_expect_between(c, "sectors read per lookup", sectors, 0,
                          (may_bisect ? steps + 3 : 3) + (is_staged ? 0 : MOST_ROUTE_SECTORS));
        break;
    }
    case SEARCH_GATHER:
        mb_expect_near(c, loads, table_loads, 1, 0.01);
        break;
    default:
        mb_expect_between(c, loads, table_loads, steps - 1, steps + spare);
    }
    mb_expect_only_if(c, mb_variant(c) == SEARCH_TEXTURE, "texture sectors per warp",
                      mb_counter(c, "texture_sectors") / warps, fmax(steps - 1, 1));
}

static const MbInput inputs[] = {
    {"table", "your own keys, one number per line", MOST_USER_NUMBERS, .count_axis = "keys",
     .replaces_axis = "dist", .type_axis = "type", .is_sorted = true},
    {"queries", "and your own queries", MOST_USER_NUMBERS, .count_axis = "queries", .repeats = true,
     .replaces_axis = "order", .type_axis = "type", .needs = "table"},
};

static const MbAxis axes[] = {
    [KEYS] = {"keys", "1K,16K,64K,250K,1M,4M,16M,128M", "keys in the table", "keys",
              .quick = "1K,1M", .min = 1, .max = INT32_MAX},
    [DIST] = {"dist", "log", "distribution of the keys", .categories = DISTRIBUTIONS},
    [ORDER] = {"order", "random", "order of the queries", .categories = "random,sorted,same"},
    [QUERIES] = {"queries", "16Mi", "most lookups per launch", .min = 1, .max = MOST_USER_NUMBERS},
    [TYPE] = {"type", "f32", .categories = KEY_TYPES, .omit_default = true},
};

#define BISECTIONS "threads=256,1024 queries=1; threads=256 queries=4"
#define BLOCKS "threads=256,1024"

static const MbVariant variants[] = {
    [SEARCH_GLOBAL] = {"global", "a bisection by plain loads", BISECTIONS},
    [SEARCH_LDG] = {"ldg", "the same bisection by __ldg", BISECTIONS},
    [SEARCH_TEXTURE] = {"tex1Dfetch", "the same bisection through a texture", BISECTIONS,
                        .versus = "global"},
    [SEARCH_CONSTANT] = {"constant", "the same bisection in constant memory", BISECTIONS},
    [SEARCH_THRUST] = {"thrust", "thrust::lower_bound"},
    [SEARCH_BTREE] = {"btree", "membench::BTree in <membench/search.cuh>", BLOCKS},
    [SEARCH_INDEXED] = {"indexed", "membench::BucketIndex in <membench/search.cuh>",
                        "threads=1024 queries=1,4 staged=1; threads=256 queries=1,4 staged=0",
                        .versus = "thrust"},
    [SEARCH_GATHER] = {"gather",
                       "one random read of the table per query: a yardstick, which sorted queries "
                       "or a small index can beat",
                       BLOCKS, .role = MB_REFERENCE},
};

#define WHOLE_JOB                                                                                  \
    "This timed the bare search. To time the whole job, with an interpolation, add --experiment "  \
    "texture/interpolate to the command."

static const char analysis[] =
    "duel tex1Dfetch global where order=random,file\n"
    "  better: Yes, a texture is up to {most_gain} times as fast.\n"
    "  mixed: A texture is at best {most_gain} times as fast[, and can be {most_loss} times "
    "slower].\n"
    "  tie: No, a texture ties with plain loads.\n"
    "  worse: No, a texture is up to {most_loss} times slower.\n"
    "else duel tex1Dfetch global\n"
    "and payback of build_us where dist=log order=random\n"
    "  pays: Use an index: on the largest table, it beats any bisection {ratio} times.\n"
    "else payback of build_us\n"
    "  pays: At {a:at}, use {a:name}: built in {a:build_us} us, it is {ratio} times as fast as any "
    "search without an index. " WHOLE_JOB "\n"
    "  never: At {a:at}, use {b:name}: no index is faster. " WHOLE_JOB "\n"
    "detail payback of build_us where dist=log order=random\n"
    "  pays: That index ({a:name}, {a:index_bytes}, built in {a:build_us} us) has paid for itself "
    "after {uses} lookups. This is the bare search: texture/interpolate times the whole job.\n"
    "else payback of build_us\n"
    "  pays: That index ({a:name}, {a:index_bytes}) has paid for itself after {uses} lookups.\n"
    "headline duel tex1Dfetch global margin 15% where order=random,file\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "texture/search",
    .question = "Does tex1Dfetch beat plain loads for random lookups in a sorted table?",
    .advice = "Use a texture for random lookups.",
    .revision = 3,
    .quantity = MB_RATE,
    .work_name = "lookups",
    .counters = "texture_sectors,constant_requests,blocks",
    .axes = MB_LIST(axes),
    .extra_points = "keys=1K,64K,1M,16M dist=clustered; keys=1M order=sorted,same; keys=1M "
                    "dist=outliers type=f64",
    .awkward_points =
        "keys=1,2,9,4097,300001 dist=uniform,clustered,edges queries=100003 type=f32,f64; "
        "keys=9,300001 dist=log,edges,outliers queries=100003 type=i32,u32,i64,u64; "
        "keys=300001 dist=two-clusters,self-similar,runs queries=100003 type=f32,f64",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "where order=random,file",
    .inputs = MB_LIST(inputs),
    .figures = "index_bytes,build_us",
    .state_bytes = sizeof(Search),
    .case_state_bytes = sizeof(void *), // the index
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .prepare = prepare,
    .does_prepare_last = true,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
