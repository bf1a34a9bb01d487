// global/bandwidth and texture/bandwidth.
#include "kernels/spaces/bandwidth.h"
#include "bench/common/checks.h"

typedef struct {
    void *memory;
    Sweep sweeps[MAX_VARIANTS];
} State;

static void set_up(Point *point) {
    State *state = point->state;
    state->memory = allocate_input(point, point->axis[0], point->seed);
}

// Launches last about a millisecond, whichever level serves them.
static void shape_grid(Sweep *sweep, size_t bytes, const Device *device) {
    bool stays_in_l1 = sweep->path < LOAD_PAST_L1 && bytes <= device->shared_bytes_per_block;
    size_t tiles = (stays_in_l1 ? 256 : 48) * MIB / SWEEP_TILE_BYTES * device->sm_count;
    sweep->tile_count = (unsigned)(bytes / SWEEP_TILE_BYTES);
    if (tiles < 2 * (size_t)sweep->tile_count) {
        tiles = 2 * (size_t)sweep->tile_count;
    }
    // Past L2, blocks must be short. Long ones drift apart, and then share lines by luck.
    // Within L2 their length is prime, so that they start on different tiles.
    sweep->tiles_per_block = bytes > device->l2_bytes / 2 ? 2 : stays_in_l1 ? 1024 : 61;
    sweep->blocks = (unsigned)(tiles / sweep->tiles_per_block);
}

static Sweep *describe_sweep(Case *trial, SweepPath path) {
    State *state = trial->state;
    Sweep *sweep = &state->sweeps[trial->variant];
    *sweep = (Sweep){.path = path, .memory = state->memory};
    trial->footprint_bytes = trial->point->axis[0];
    shape_grid(sweep, trial->footprint_bytes, trial->point->device);
    trial->row->work = (double)sweep->blocks * sweep->tiles_per_block * SWEEP_TILE_BYTES;
    if (path == LOAD_PAST_L1 && trial->footprint_bytes <= trial->point->device->l2_bytes / 2) {
        trial->row->level = "L2";
    }
    declare_checksum(trial);
    return sweep;
}

static void describe_load(Case *trial) {
    describe_sweep(trial, (SweepPath)trial->variant);
}

static void describe_fetch(Case *trial) {
    Sweep *sweep = describe_sweep(trial, (SweepPath)(FETCH_FLOAT + trial->variant));
    sweep->texture =
        case_linear_texture(trial, sweep->memory, trial->footprint_bytes, 1 << trial->variant);
}

static const Sweep *sweep_of(const Case *trial) {
    const State *state = trial->state;
    return &state->sweeps[trial->variant];
}

static Kernel launch(Case *trial) {
    return launch_sweep(*sweep_of(trial), trial->output);
}

static void verify(Case *trial) {
    size_t words = (size_t)trial->row->work / sizeof(uint32_t);
    size_t set_words = trial->footprint_bytes / sizeof(uint32_t);
    uint32_t seed = trial->point->seed;
    require_checksum(trial, (uint32_t)(words / set_words) * sum_input_words(seed, 0, set_words, 1) +
                                sum_input_words(seed, 0, words % set_words, 1));
}

static void expect(Case *trial, const Row *counted) {
    SweepPath path = sweep_of(trial)->path;
    const Device *device = trial->point->device;
    bool fits_l1 = trial->footprint_bytes <= device->shared_bytes_per_block / 2;
    bool passes_l1 = path == LOAD_PAST_L1;
    expect_between(trial, "percent of L1 hits", counted->l1_hit_pct, fits_l1 && !passes_l1 ? 99 : 0,
                   passes_l1 ? 0.1 : 100);
    double sectors = path >= FETCH_FLOAT ? counted->texture_sectors : counted->load_sectors;
    expect_near(trial, "sector bytes a declared byte", sectors * SECTOR_BYTES / counted->work, 1,
                0.01);
    expect_dram_traffic(trial, counted, trial->footprint_bytes);
}

#define WORKING_SETS                                                                               \
    {                                                                                              \
        "bytes",                                                                                   \
            "16Ki,32Ki,64Ki,128Ki,192Ki,256Ki,512Ki,1Mi,2Mi,4Mi,8Mi,16Mi,24Mi,32Mi,48Mi,64Mi,"     \
            "128Mi,256Mi,1Gi",                                                                     \
            .quick = "64Ki,16Mi,1Gi", .min = SWEEP_TILE_BYTES, .max = 64 * GIB,                    \
            .multiple_of = SWEEP_TILE_BYTES                                                        \
    }

const Experiment global_bandwidth = {
    .name = "global/bandwidth",
    .question = "How fast are global loads from L1, L2 and DRAM?",
    .revision = 1,
    .unit = UNIT_GB_PER_S,
    .work_name = "bytes",
    .axes = {WORKING_SETS},
    .awkward_points = "bytes=16Ki,1008Ki",
    .variants =
        {
            [LOAD_16_BYTES] = {"16-byte", "plain 16-byte loads", .space = "global"},
            [LOAD_4_BYTES] = {"4-byte", "plain 4-byte loads", .space = "global"},
            [LOAD_READ_ONLY] = {"ldg", "16-byte loads by the read-only path", .space = "global"},
            [LOAD_PAST_L1] = {"bypass-l1", "16-byte loads cached only in L2", .space = "global"},
        },
    .state_bytes = sizeof(State),
    .set_up = set_up,
    .describe = describe_load,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};

const Experiment texture_bandwidth = {
    .name = "texture/bandwidth",
    .question = "How fast is tex1Dfetch from L1, L2 and DRAM?",
    .revision = 1,
    .unit = UNIT_GB_PER_S,
    .work_name = "bytes",
    .counters = "texture_sectors",
    .axes = {WORKING_SETS},
    .awkward_points = "bytes=16Ki,1008Ki",
    .variants =
        {
            {"float", "4-byte texels", .space = "texture"},
            {"float2", "8-byte texels", .space = "texture"},
            {"float4", "16-byte texels", .space = "texture"},
        },
    .state_bytes = sizeof(State),
    .set_up = set_up,
    .describe = describe_fetch,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
