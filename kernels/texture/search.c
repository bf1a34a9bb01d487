#include "kernels/texture/search_inputs.h"

#include <math.h>

enum { KEYS, DIST, ORDER, QUERIES, TYPE };
enum { MOST_USER_NUMBERS = 256 << 20 };

// What each block of the indexed variant copies to shared memory before it starts.
enum { MOST_MAP_BYTES = 48 << 10 };

static size_t key_bytes(const Search *search) {
    return search->is_double ? sizeof(double) : sizeof(float);
}

static void sort(MbCase *c, void *numbers, uint32_t count) {
    void *scratch = mb_allocate(c, sort_scratch_bytes(mb_state(c), count));
    if (mb_fits(c)) {
        sort_numbers(mb_state(c), numbers, count, scratch);
    }
}

static void upload(MbCase *c, void *numbers, uint32_t count, const double *given,
                   size_t given_count) {
    double *on_device = mb_allocate(c, given_count * sizeof *given);
    if (mb_fits(c)) {
        cudaMemcpy(on_device, given, given_count * sizeof *given, cudaMemcpyHostToDevice);
        copy_numbers(mb_state(c), numbers, count, on_device, (uint32_t)given_count);
    }
}

static void make_keys(MbCase *c, const Search *search) {
    if (mb_input(c, "table", NULL)) {
        upload(c, search->keys, search->key_count, mb_input(c, "table", NULL), search->key_count);
        return;
    }
    if (mb_fits(c)) {
        draw_keys(search, (Distribution)mb_axis(c, DIST), mb_seed(c));
    }
    sort(c, search->keys, search->key_count);
}

static void make_queries(MbCase *c, const Search *search) {
    size_t given_count;
    const double *given = mb_input(c, "queries", &given_count);
    if (given) {
        upload(c, search->queries, search->query_count, given, given_count);
    } else if (mb_input(c, "table", NULL)) {
        draw_queries_between_keys(search, mb_seed(c));
    } else {
        draw_queries(search, (Distribution)mb_axis(c, DIST), mb_seed(c));
    }
    if (mb_axis(c, ORDER) == ORDER_SORTED) {
        sort(c, search->queries, search->query_count);
    } else if (mb_axis(c, ORDER) == ORDER_SAME) {
        repeat_first_query(search);
    }
}

static void set_up_point(MbCase *c) {
    Search *search = mb_state(c);
    search->is_double = mb_axis(c, TYPE);
    search->key_count = (uint32_t)mb_axis(c, KEYS);
    search->query_count = (uint32_t)mb_axis(c, QUERIES);
    search->keys = mb_allocate(c, search->key_count * key_bytes(search));
    search->queries = mb_allocate(c, search->query_count * key_bytes(search));
    search->answers = mb_allocate(c, search->query_count * sizeof(uint32_t));
    make_keys(c, search);
    if (mb_fits(c)) {
        make_queries(c, search);
    }
}

static void queue_build(MbCase *c, cudaStream_t stream) {
    build_search_index(mb_state(c), (SearchMethod)mb_variant(c), *(void **)mb_case_state(c),
                       stream);
}

// The first build also loads the builder's kernels, so the second is the one timed.
static void build_index(MbCase *c, size_t index_bytes) {
    *(void **)mb_case_state(c) = mb_allocate(c, index_bytes);
    for (int build = 0; mb_fits(c) && build < 2; build++) {
        mb_set_figure(c, "build_us", mb_time_us(c, queue_build));
    }
    mb_set_figure(c, "index_bytes", (double)index_bytes);
}

static void set_up_case(MbCase *c) {
    Search *search = mb_state(c);
    size_t table_bytes = search->key_count * key_bytes(search);
    size_t index_bytes = search_index_bytes(search, (SearchMethod)mb_variant(c));
    mb_set_work(c, search->query_count);
    mb_set_output(c, search->answers, search->query_count * sizeof(uint32_t));
    if (index_bytes) {
        build_index(c, index_bytes);
    } else if (mb_variant(c) == SEARCH_TEXTURE) {
        search->texture =
            mb_linear_texture(c, search->keys, table_bytes, search->is_double ? 2 : 1);
    } else if (mb_variant(c) == SEARCH_CONSTANT && table_bytes > CONSTANT_TABLE_BYTES) {
        mb_skip(c, "constant memory holds 64 KiB");
    }
}

static void prepare(MbCase *c, cudaStream_t stream) {
    if (mb_variant(c) == SEARCH_CONSTANT) {
        copy_keys_to_constant(mb_state(c), stream);
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    Search *search = mb_state(c);
    search->threads = mb_variant(c) == SEARCH_THRUST ? 0 : mb_shape(c, "threads");
    search->queries_per_thread = mb_variant(c) < SEARCH_THRUST ? mb_shape(c, "queries") : 1;
    return launch_search(search, (SearchMethod)mb_variant(c), stream);
}

static void verify(MbCase *c) {
    mb_require_no_mismatch(c, check_search(mb_state(c), (SearchMethod)mb_variant(c)));
}

static void expect(MbCase *c) {
    const Search *search = mb_state(c);
    double warps = ceil(mb_work(c) / MB_WARP_THREADS);
    double steps = floor(log2(search->key_count)) + 1;               // of a bisection, or one fewer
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
                          2 * ceil((steps + 1) / (search->is_double ? 2 : 3)) + 4);
        break;
    case SEARCH_INDEXED: {
        // Long runs of equal keys, or keys that defeat the maps, leave it to the bisection.
        bool may_bisect = mb_input(c, "table", NULL) || mb_axis(c, DIST) == DIST_EDGES;
        double query_sectors = warps * (double)key_bytes(search);
        double map_sectors = mb_counter(c, "blocks") * MOST_MAP_BYTES / MB_SECTOR_BYTES;
        double sectors =
            fmax(mb_counter(c, "load_sectors") - query_sectors - map_sectors, 0) / mb_work(c);
        mb_expect_between(c, "sectors read per lookup", sectors, 0, may_bisect ? steps + 3 : 3);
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
    [KEYS] = {"keys", "1K,4K,16K,64K,250K,1M,4M,16M,64M,128M", "keys in the table", "keys",
              .quick = "1K,1M", .min = 1, .max = INT32_MAX},
    [DIST] = {"dist", "log,clustered", "distribution of the keys",
              .categories = "log,uniform,clustered,edges"},
    [ORDER] = {"order", "random", "order of the queries", .categories = "random,sorted,same"},
    [QUERIES] = {"queries", "16Mi", "lookups per launch", .min = 1, .max = MOST_USER_NUMBERS},
    [TYPE] = {"type", "f32", .categories = "f32,f64", .omit_default = true},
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
                        "threads=1024,512", .versus = "thrust"},
    [SEARCH_GATHER] = {"gather",
                       "one random read of the table per query: a yardstick, which sorted queries "
                       "or a small index can beat",
                       BLOCKS, .role = MB_REFERENCE},
};

static const char analysis[] =
    "duel tex1Dfetch global where order=random,file\n"
    "  better: Yes, by {gain} times.\n"
    "  mixed: Only at some sizes: in the same bisection, it is at best {most_gain} times as fast[, "
    "and at worst {most_loss} times slower].\n"
    "  tie: No, they tie.\n"
    "  worse: No, it is {loss} times slower.\n"
    "else duel tex1Dfetch global\n"
    "and payback of build_us where dist=log order=random\n"
    "  pays: At {a:x}, an index built in {a:build_us} us is {ratio} times as fast as any "
    "bisection.\n"
    "else payback of build_us\n"
    "  pays: At {a:at}, use {a:name}: built in {a:build_us} us, it is {ratio} times as fast as any "
    "search without an index.\n"
    "  never: At {a:at}, use {b:name}: no index is faster.\n"
    "detail payback of build_us where dist=log order=random\n"
    "  pays: That index ({a:name}, {a:index_bytes}) has paid for itself after {uses} lookups.\n"
    "else payback of build_us\n"
    "  pays: That index ({a:name}, {a:index_bytes}) has paid for itself after {uses} lookups.\n"
    "detail duel indexed thrust where order=random,file\n"
    "  better,mixed,tie,worse: indexed has {ratio} times the speed of thrust::lower_bound.\n"
    "detail duel constant global\n"
    "  worse: Constant memory is {loss} times slower than plain loads.\n"
    "detail duel indexed global margin 5% where order=random,file\n"
    "  mixed,worse: Plain bisection beats the index {behind}.";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "texture/search",
    .question = "Does tex1Dfetch beat plain loads for random lookups in a sorted table?",
    .advice = "Use a texture for random lookups.",
    .revision = 2,
    .quantity = MB_RATE,
    .work_name = "lookups",
    .counters = "texture_sectors,constant_requests,blocks",
    .axes = MB_LIST(axes),
    .extra_points = "keys=1M order=sorted,same",
    .awkward_points =
        "keys=1,2,9,4097,300001 dist=uniform,clustered,edges queries=100003 type=f32,f64",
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
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
