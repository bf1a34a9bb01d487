#include "kernels/texture/interpolate.h"

#include <math.h>
#include <stdio.h>

enum { KEYS, TABLES, DIST, ORDER, LOOKUPS, START, TYPE };
enum { START_STAGGERED };

// XSBench has 10,000 bins for tables of 11,303 keys.
static const double BINS_PER_KEY = 10000.0 / 11303;

// The number of bins is part of a tuned grid's shape, so its case has a grid for each number.
enum { MOST_GRIDS = 6 };

typedef struct {
    Interpolator built[MOST_GRIDS];
    unsigned bins_pct[MOST_GRIDS];
    double build_us[MOST_GRIDS];
    Interpolator *in_use;
} Case;

// The bins are a percentage of the keys. With each go the hints that win on some built-in table.
// A user's table gets every hint with every number of bins.
typedef struct {
    unsigned bins_pct;
    const char *kept_16ths;
} GridSetting;

static const GridSetting tuned_settings[MOST_GRIDS] = {
    {25, "16,8,4,0"}, {50, "4"}, {12, "0"}, {200, "16"}, {100}};
static const GridSetting counts_settings[MOST_GRIDS] = {{8, "12,4,0"}, {12, "12,8,0"}, {5, "4,0"},
                                                        {4, "8"},      {100, "16"},    {25}};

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

static Interpolator *interpolator_of(const MbCase *c) {
    return ((Case *)mb_case_state(c))->in_use;
}

static void queue_build(MbCase *c, cudaStream_t stream) {
    build_interpolator(mb_state(c), interpolator_of(c), stream);
}

static bool tunes_its_bins(const MbCase *c) {
    return mb_variant(c) == INTERPOLATE_HASH_GRID_TUNED ||
           mb_variant(c) == INTERPOLATE_HASH_GRID_COUNTS;
}

static HashGrid grid_with(const Job *job, double bins_per_key) {
    return plan_hash_grid(job,
                          (uint32_t)ceil(bins_per_key * job->tables.key_count / job->tables.count));
}

static void set_up_tuned_grids(MbCase *c, const GridSetting *settings) {
    const Job *job = mb_state(c);
    Case *all = mb_case_state(c);
    // The block size that has won with every such setting.
    unsigned threads = job->tables.count > 1 && mb_device(c)->threads_per_sm >= 2048 ? 640 : 256;
    bool is_clustered = !mb_input(c, "table", NULL) && mb_axis(c, DIST) == DIST_CLUSTERED;
    char shapes[512] = "";
    int length = 0;
    for (size_t i = 0; i < MOST_GRIDS && settings[i].bins_pct; i++) {
        const char *hints = mb_input(c, "table", NULL) ? "16,12,8,4,0" : settings[i].kept_16ths;
        if (!hints || (is_clustered && settings[i].bins_pct < 25)) { // several times slower
            continue;
        }
        Interpolator *own = all->in_use = &all->built[i];
        all->bins_pct[i] = settings[i].bins_pct;
        own->method = (InterpolationMethod)mb_variant(c);
        own->grid = grid_with(job, settings[i].bins_pct / 100.0);
        own->storage = mb_allocate(c, interpolator_bytes(job, own));
        all->build_us[i] = time_build(c, interpolator_bytes(job, own), queue_build);
        length += snprintf(shapes + length, sizeof shapes - (size_t)length,
                           "%sthreads=%u bins_pct=%u kept_16ths=%s", length ? "; " : "", threads,
                           settings[i].bins_pct, hints);
    }
    mb_set_shapes(c, "%s", shapes);
}

static void set_up_case(MbCase *c) {
    if (tunes_its_bins(c)) {
        set_up_tuned_grids(c, mb_variant(c) == INTERPOLATE_HASH_GRID_TUNED ? tuned_settings
                                                                           : counts_settings);
        return;
    }
    Job *job = mb_state(c);
    Case *all = mb_case_state(c);
    Interpolator *own = all->in_use = all->built;
    own->method = (InterpolationMethod)mb_variant(c);
    own->grid = grid_with(job, BINS_PER_KEY);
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
            mb_set_shapes(c, "threads=256 bits=8,16%s", job->tables.count > 1 ? ",24" : "");
        }
        time_build(c, bytes, queue_build);
    }
}

static size_t grid_in_shape(MbCase *c) {
    const Case *all = mb_case_state(c);
    size_t i = 0;
    while (i + 1 < MOST_GRIDS && all->bins_pct[i] != mb_shape(c, "bins_pct")) {
        i++;
    }
    return i;
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    Case *all = mb_case_state(c);
    Interpolator *own = all->in_use = &all->built[tunes_its_bins(c) ? grid_in_shape(c) : 0];
    own->threads = mb_shape(c, "threads");
    own->sort_bits = own->method == INTERPOLATE_INDEXED_SORT ? mb_shape(c, "bits") : 0;
    bool reads_pairs = tunes_its_bins(c) || own->method == INTERPOLATE_HASH_GRID_PAIRS ||
                       own->method == INTERPOLATE_NO_SEARCH;
    own->kept = reads_pairs ? mb_shape(c, "kept_16ths") : 16;
    return launch_interpolation(mb_state(c), own, stream);
}

static void queue_sort(MbCase *c, cudaStream_t stream) {
    sort_queries(mb_state(c), interpolator_of(c), stream);
}

// Values are random between 0 and 1, so a wrong interval is wrong by far more than this.
static void verify(MbCase *c) {
    mb_require_error_within(c, largest_interpolation_error(mb_state(c)), 1e-12);
    if (mb_variant(c) == INTERPOLATE_INDEXED_SORT) { // the last call has the shape that was chosen
        mb_set_figure(c, "sort_us", mb_time_us(c, queue_sort));
    } else if (tunes_its_bins(c)) {
        mb_set_figure(c, "build_us", ((const Case *)mb_case_state(c))->build_us[grid_in_shape(c)]);
        mb_set_figure(c, "index_bytes",
                      (double)interpolator_bytes(mb_state(c), interpolator_of(c)));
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

static const MbVariant variants[] = {
    [INTERPOLATE_GLOBAL] = {"global",
                            "a bisection by plain loads, with keys and values in separate arrays",
                            BLOCKS},
    [INTERPOLATE_TEXTURE] = {"tex1Dfetch", "the same through textures", BLOCKS},
    [INTERPOLATE_HASH_GRID] =
        {"hash-grid", "bins of equal width that narrow the bisection, with separate arrays",
         BLOCKS},
    [INTERPOLATE_HASH_GRID_PAIRS] = {"hash-grid-pairs", "the same with each key beside its value",
                                     "threads=256 kept_16ths=16,4,0; threads=1024 kept_16ths=8,4,0",
                                     .versus = "hash-grid"},
    [INTERPOLATE_HASH_GRID_TUNED] =
        {"hash-grid-tuned",
         "pairs, the best number of bins, and a walk from a guess within the bin",
         .versus = "hash-grid-pairs"},
    [INTERPOLATE_HASH_GRID_COUNTS] =
        {"hash-grid-counts",
         "the same with sixteen 2-bit counts of keys in each bin, for a better guess",
         .versus = "hash-grid-tuned"},
    [INTERPOLATE_INDEXED_SEPARATE] = {"indexed-separate",
                                      "membench::BucketIndexSet, with separate arrays", BLOCKS},
    [INTERPOLATE_INDEXED] =
        {"indexed", "membench::InterpolatingTableSet: that index, with each key beside its value",
         "threads=256,640,1024", .versus = "hash-grid-counts"},
    [INTERPOLATE_INDEXED_SORT] = {"indexed-sort",
                                  "a radix sort of the queries and then indexed, timed together",
                                  .versus = "indexed"},
    [INTERPOLATE_NO_SEARCH] = {"no-search",
                               "only the read of the two pairs, whose position it is told",
                               "threads=256 kept_16ths=16,4; threads=1024 kept_16ths=16,8",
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
    .revision = 3,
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
    .case_state_bytes = sizeof(Case),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
