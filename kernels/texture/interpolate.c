#include "kernels/texture/interpolate.h"

#include <math.h>

enum { KEYS, TABLES, DIST, ORDER, LOOKUPS, START, TYPE };
enum { START_STAGGERED };

// XSBench has 10,000 bins for tables of 11,303 keys.
static const double BINS_PER_KEY = 10000.0 / 11303;

static void set_up_point(MbCase *c) {
    Job *job = mb_state(c);
    if (mb_input(c, "table", NULL) && mb_axis(c, TABLES) > 1) {
        mb_omit(c, "--table gives one table");
        return;
    }
    if (mb_axis(c, KEYS) < 2 * mb_axis(c, TABLES)) {
        mb_skip(c, "needs two keys per table");
        return;
    }
    Distribution distribution = (Distribution)mb_axis(c, DIST);
    make_tables(c, job, mb_axis(c, KEYS), mb_axis(c, TABLES), distribution);
    make_job_queries(c, job, mb_axis(c, LOOKUPS), distribution, (QueryOrder)mb_axis(c, ORDER));
    work_out_results(c, job);
    job->queries.is_staggered = mb_axis(c, START) == START_STAGGERED;
    mb_set_work(c, (double)job->queries.count * job->queries.visits);
    mb_set_output(c, job->queries.results, job->queries.count * sizeof(double));
}

static void queue_build(MbCase *c, cudaStream_t stream) {
    build_interpolator(mb_state(c), mb_case_state(c), stream);
}

static bool tunes_its_bins(const MbCase *c) {
    return mb_variant(c) == INTERPOLATE_HASH_GRID_TUNED ||
           mb_variant(c) == INTERPOLATE_HASH_GRID_COUNTS;
}

static HashGrid grid_with(const Job *job, double bins_per_key) {
    return plan_hash_grid(job,
                          (uint32_t)ceil(bins_per_key * job->tables.key_count / job->tables.count));
}

static void set_up_case(MbCase *c) {
    Job *job = mb_state(c);
    Interpolator *own = mb_case_state(c);
    own->method = (InterpolationMethod)mb_variant(c);
    // A tuned grid has room for the most bins that it tries.
    own->grid = grid_with(job, tunes_its_bins(c) ? 2 : BINS_PER_KEY);
    size_t bytes = interpolator_bytes(job, own);
    if (own->method == INTERPOLATE_INDEXED_SORT && mb_axis(c, ORDER) != ORDER_RANDOM) {
        mb_omit(c, "needs queries that are not sorted already");
    } else if (own->method == INTERPOLATE_TEXTURE) {
        size_t array_bytes = job->tables.key_count * sizeof(double);
        job->key_texture = mb_linear_texture(c, job->tables.keys, array_bytes, 2);
        job->value_texture = mb_linear_texture(c, job->tables.values, array_bytes, 2);
    } else if (bytes) {
        own->storage = mb_allocate(c, bytes);
        if (own->method == INTERPOLATE_INDEXED_SORT) {
            own->sort_scratch = mb_allocate(c, query_sort_bytes(job));
        }
        time_build(c, bytes, queue_build);
    }
}

// The number of bins is part of a tuned grid's shape, so it is built again when that changes.
static void prepare(MbCase *c, cudaStream_t stream) {
    Interpolator *own = mb_case_state(c);
    if (tunes_its_bins(c)) {
        HashGrid grid = grid_with(mb_state(c), mb_shape(c, "bins_pct") / 100.0);
        if (grid.bins != own->grid.bins) {
            own->grid = grid;
            queue_build(c, stream);
        }
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    Interpolator *own = mb_case_state(c);
    own->threads = mb_shape(c, "threads");
    own->sort_bits = own->method == INTERPOLATE_INDEXED_SORT ? mb_shape(c, "bits") : 0;
    bool reads_pairs = tunes_its_bins(c) || own->method == INTERPOLATE_HASH_GRID_PAIRS ||
                       own->method == INTERPOLATE_NO_SEARCH;
    own->kept = reads_pairs ? mb_shape(c, "kept_16ths") : 16;
    return launch_interpolation(mb_state(c), own, stream);
}

static void queue_sort(MbCase *c, cudaStream_t stream) {
    sort_queries(mb_state(c), mb_case_state(c), stream);
}

// Values are random between 0 and 1, so a wrong interval is wrong by far more than this.
static void verify(MbCase *c) {
    mb_require_error_within(c, largest_interpolation_error(mb_state(c)), 1e-12);
    if (mb_variant(c) == INTERPOLATE_INDEXED_SORT) { // the last call has the shape that was chosen
        mb_set_figure(c, "sort_us", mb_time_us(c, queue_sort));
    } else if (tunes_its_bins(c)) {
        mb_set_figure(c, "build_us", mb_time_us(c, queue_build));
        mb_set_figure(c, "index_bytes", (double)interpolator_bytes(mb_state(c), mb_case_state(c)));
    }
}

// Where keys are spread evenly, a bin or a bucket leaves a warp only a few steps of bisection.
static void expect(MbCase *c) {
    const Job *job = mb_state(c);
    double warps = ceil((double)job->queries.count / MB_WARP_THREADS) * job->queries.visits;
    double steps = log2((double)job->tables.key_count / job->tables.count);
    bool is_even = !mb_input(c, "table", NULL) && mb_axis(c, DIST) == DIST_UNIFORM && steps > 11;
    double few_steps = is_even ? 4 : steps + 2, route_reads = is_even ? 0 : 14;
    // A read of a pair takes two loads if only some lanes have a hint.
    double pairs = 2 * 2, walk = 5 * (pairs + 1) + pairs; // five steps, either way
    double most_indexed = 3 + route_reads + few_steps + pairs + walk;
    // The sort reads a query twice in each of up to three passes, and a few times around them. Its
    // last tiles cost as much as full ones.
    double least_sort = 4.0 / job->queries.visits;
    double most_sort = 12.0 / job->queries.visits + 8192 / warps;
    const double loads[][2] = {
        [INTERPOLATE_GLOBAL] = {2 + steps - 2 + 4, 2 + steps + 2 + 4}, // offsets, search, pairs
        [INTERPOLATE_TEXTURE] = {2, 2},
        [INTERPOLATE_HASH_GRID] = {2 + 4, 2 + few_steps + 4}, // the bin's edges, search, pairs
        [INTERPOLATE_HASH_GRID_PAIRS] = {2 + 2, 2 + few_steps + pairs},
        [INTERPOLATE_HASH_GRID_TUNED] = {2 + 2, 2 + few_steps + pairs + walk},
        [INTERPOLATE_HASH_GRID_COUNTS] = {1 + 2, 2 + few_steps + pairs + walk},
        [INTERPOLATE_INDEXED_SEPARATE] = {2 + 1 + 4,
                                          4 + route_reads + few_steps + 4}, // plan, offset
        [INTERPOLATE_INDEXED] = {2 + 2, most_indexed},
        [INTERPOLATE_INDEXED_SORT] = {2 + 2 + least_sort, most_indexed + most_sort},
        [INTERPOLATE_NO_SEARCH] = {2, 1 + pairs}, // it needs no table's number
    };
    // Besides those, a lookup loads its query or its table's number.
    const double *expected = loads[mb_variant(c)];
    double requests = mb_counter(c, "load_requests") / warps;
    mb_expect_between(c, "L2 sectors per lookup", mb_counter(c, "l2_sectors") / mb_work(c), 0,
                      fmin(expected[1], 40) + steps + 2);
    mb_expect_between(c, "global loads per lookup", requests, expected[0] + 0.99,
                      expected[1] + 1.01 + 2.0 / job->queries.visits);
    mb_expect_only_if(c, mb_variant(c) == INTERPOLATE_TEXTURE, "texture sectors per warp",
                      mb_counter(c, "texture_sectors") / warps, fmax(steps - 2, 1));
}

static const MbInput inputs[] = {
    {"table", "your own keys, one number per line", MOST_USER_NUMBERS, .count_axis = "keys",
     .replaces_axis = "dist", .type_axis = "type", .is_sorted = true},
    {"queries", "and your own queries", MOST_USER_NUMBERS, .count_axis = "lookups", .repeats = true,
     .replaces_axis = "order", .type_axis = "type", .needs = "table"},
};

static const MbAxis axes[] = {
    [KEYS] = {"keys", "250K,4M,16M", "keys in all tables", "keys", .quick = "4M", .min = 1,
              .max = INT32_MAX},
    [TABLES] = {"tables", "1,355", .min = 1, .max = 4096},
    [DIST] = {"dist", "uniform", "distribution of the keys", .categories = DISTRIBUTIONS},
    [ORDER] = {"order", "random", "order of the queries", .categories = "random,sorted,same"},
    [LOOKUPS] = {"lookups", "16Mi", "lookups per launch", .min = 1, .max = MOST_USER_NUMBERS},
    [START] = {"start", "staggered", "where warps start in their lists of tables",
               .categories = "staggered,together"},
    [TYPE] = {"type", "f64", .categories = "f64", .omit_default = true},
};

#define BLOCKS "threads=256,1024"
#define HINTED "threads=256,1024 kept_16ths=16,8,4,0"
#define TUNED_BLOCKS "threads=256,640,1024"
// The bins are a percentage of the keys. Clustered keys need many.
#define GRID_SHAPES(bins, many_bins)                                                               \
    "threads=256,640 bins_pct=" bins " kept_16ths=16,8,4,0; threads=1024 bins_pct=" bins           \
    " kept_16ths=0; threads=256 bins_pct=" many_bins " kept_16ths=16,4"

static const MbVariant variants[] = {
    [INTERPOLATE_GLOBAL] = {"global",
                            "a bisection by plain loads, with keys and values in separate arrays",
                            BLOCKS},
    [INTERPOLATE_TEXTURE] = {"tex1Dfetch", "the same through textures", BLOCKS},
    [INTERPOLATE_HASH_GRID] =
        {"hash-grid", "bins of equal width that narrow the bisection, with separate arrays",
         BLOCKS},
    [INTERPOLATE_HASH_GRID_PAIRS] = {"hash-grid-pairs", "the same with each key beside its value",
                                     HINTED, .versus = "hash-grid"},
    [INTERPOLATE_HASH_GRID_TUNED] =
        {"hash-grid-tuned",
         "pairs, the best number of bins, and a walk from a guess within the bin",
         GRID_SHAPES("25,50,12", "100,200"), .versus = "hash-grid-pairs"},
    [INTERPOLATE_HASH_GRID_COUNTS] =
        {"hash-grid-counts",
         "the same with sixteen 2-bit counts of keys in each bin, for a better guess",
         GRID_SHAPES("8,12,5", "25,100"), .versus = "hash-grid-tuned"},
    [INTERPOLATE_INDEXED_SEPARATE] = {"indexed-separate",
                                      "membench::BucketIndexSet, with separate arrays", BLOCKS},
    [INTERPOLATE_INDEXED] =
        {"indexed", "membench::InterpolatingTableSet: that index, with each key beside its value",
         TUNED_BLOCKS, .versus = "hash-grid-counts"},
    [INTERPOLATE_INDEXED_SORT] = {"indexed-sort",
                                  "a radix sort of the queries and then indexed, timed together",
                                  "threads=256 bits=8,16,24", .versus = "indexed"},
    [INTERPOLATE_NO_SEARCH] = {"no-search",
                               "only the read of the two pairs, whose position it is told", HINTED,
                               .role = MB_REFERENCE},
};

static const char analysis[] =
    "duel indexed global where keys=4M tables=1 dist=uniform order=random start=staggered\n"
    "  better: Store each key beside its value, and use an index: {gain} times a bisection's "
    "speed.\n"
    "  tie,worse: In one table of {a:x}, an index does not beat a bisection: {a:value} against "
    "{b:value} G/s.\n"
    "else duel indexed global\n"
    "  better,mixed,tie,worse: An index, with each key beside its value, has {ratio} times a "
    "bisection's speed.\n"
    "else ranking\n"
    "and duel indexed hash-grid-counts margin 5% where keys=4M.. dist=uniform order=random "
    "start=staggered\n"
    "  tie: On large, uniform tables, a hash grid with counts ties.\n"
    "  better,mixed,worse: On large, uniform tables, it has {ratio} times the best grid's speed.\n"
    "else duel indexed hash-grid-tuned margin 5%\n"
    "  tie: A tuned hash grid ties.\n"
    "  better,mixed,worse: It has {ratio} times a tuned hash grid's speed.\n"
    "detail duel indexed-sort indexed margin 5% where tables=355 order=random\n"
    "  better,mixed: With hundreds of tables, sort the queries first: with the sort's time "
    "included, that is up to {most_gain} times as fast.\n"
    "  tie,worse: Even with hundreds of tables, sorting the queries does not pay.\n"
    "advice duel tex1Dfetch global margin 15%\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer\n"
    "advice duel hash-grid-tuned global margin 15%\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "texture/interpolate",
    .question = "What is the fastest way to look a value up and interpolate, in one table or many?",
    .advice = "Speed up the search, with a texture or a hash grid.",
    .revision = 2,
    .quantity = MB_RATE,
    .work_name = "lookups",
    .value_label = "lookups in one table",
    .counters = "texture_sectors",
    .axes = MB_LIST(axes),
    .extra_points = "keys=4M tables=1 order=sorted; keys=4M tables=1,355 dist=clustered",
    .awkward_points = "keys=710,300001 tables=1,7,355 dist=log,edges,outliers lookups=100003",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "where dist=uniform order=random start=staggered",
    .inputs = MB_LIST(inputs),
    .figures = "index_bytes,build_us,sort_us",
    .state_bytes = sizeof(Job),
    .case_state_bytes = sizeof(Interpolator),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .prepare = prepare,
    .does_prepare_last = true,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
