#include "kernels/common/sweep_case.h"

#include <math.h>

void set_up_sweep_point(MbCase *c) {
    *(void **)mb_state(c) = mb_allocate_words(c, mb_axis(c, 0), mb_seed(c));
    mb_set_shapes(c, "threads=256,512");
}

// Launches last about a millisecond, whichever level serves them. Those that give L1's best rate
// last two, as a launch's start and end would cost them nearly 1%.
static void shape_grid(Sweep *sweep, size_t bytes, const MbDevice *device) {
    bool stays_in_l1 = sweep->path < LOAD_PAST_L1 && bytes <= device->shared_bytes_per_block;
    size_t mib_per_sm = !stays_in_l1 ? 48 : bytes <= 32 * MB_KIB ? 512 : 256;
    size_t tiles = mib_per_sm * MB_MIB / SWEEP_TILE_BYTES * device->sm_count;
    sweep->tile_count = (unsigned)(bytes / SWEEP_TILE_BYTES);
    if (tiles < 2 * (size_t)sweep->tile_count) {
        tiles = 2 * (size_t)sweep->tile_count;
    }
    // Past L2, blocks must be short. Long ones drift apart, and then share lines by luck.
    // Within L2 their length is prime, so that they start on different tiles.
    sweep->tiles_per_block = bytes > device->l2_bytes / 2 ? 2 : stays_in_l1 ? 1024 : 31;
    sweep->blocks = (unsigned)(tiles / sweep->tiles_per_block);
}

// Whole laps of the working set, and a part of one.
static uint32_t expected_checksum(const MbCase *c) {
    size_t words = (size_t)mb_work(c) / sizeof(uint32_t);
    size_t set_words = mb_footprint(c) / sizeof(uint32_t);
    return (uint32_t)(words / set_words) * mb_sum_input_words(mb_seed(c), 0, set_words, 1) +
           mb_sum_input_words(mb_seed(c), 0, words % set_words, 1);
}

Sweep *set_up_sweep(MbCase *c, SweepPath path) {
    SweepCase *own = mb_case_state(c);
    Sweep *sweep = &own->sweep;
    *sweep = (Sweep){.path = path, .memory = *(void **)mb_state(c)};
    mb_set_footprint(c, mb_axis(c, 0));
    shape_grid(sweep, mb_footprint(c), mb_device(c));
    mb_set_work(c, (double)sweep->blocks * sweep->tiles_per_block * SWEEP_TILE_BYTES);
    if (path == LOAD_PAST_L1 && mb_footprint(c) <= mb_device(c)->l2_bytes / 2) {
        mb_set_level(c, "L2");
    }
    mb_allocate_checksum(c);
    own->checksum = expected_checksum(c);
    return sweep;
}

MbKernel launch_sweep_case(MbCase *c, cudaStream_t stream) {
    return launch_sweep(((const SweepCase *)mb_case_state(c))->sweep, mb_output(c),
                        mb_shape(c, "threads"), stream);
}

void verify_sweep(MbCase *c) {
    mb_require_checksum(c, ((const SweepCase *)mb_case_state(c))->checksum);
}

// Blocks start all over the set, so L1 hits at best about as often as it has room for a share of
// it. Their shape and order can cut that to a third, and to almost none in a much larger set.
static void expect_l1_hits(MbCase *c, SweepPath path) {
    const MbDevice *device = mb_device(c);
    double room_pct = 100.0 * (double)device->shared_bytes_per_block / (double)mb_footprint(c);
    double low = room_pct >= 200 ? 99 : room_pct >= 50 ? room_pct / 6 : 0;
    double high = fmin(2 * room_pct + 0.1, 100);
    mb_expect_between(c, "percent of L1 hits", mb_counter(c, "l1_hit_pct"),
                      path == LOAD_PAST_L1 ? 0 : low, path == LOAD_PAST_L1 ? 0.1 : high);
}

void expect_sweep(MbCase *c) {
    SweepPath path = ((const SweepCase *)mb_case_state(c))->sweep.path;
    expect_l1_hits(c, path);
    double sectors =
        path >= FETCH_FLOAT ? mb_counter(c, "texture_sectors") : mb_counter(c, "load_sectors");
    mb_expect_near(c, "sector bytes divided by the declared bytes",
                   sectors * MB_SECTOR_BYTES / mb_work(c), 1, 0.01);
    mb_expect_dram_traffic(c, mb_footprint(c));
}

const MbAxis working_sets[1] = {{"bytes",
                                 "32Ki,64Ki,128Ki,192Ki,256Ki,512Ki,1Mi,2Mi,4Mi,8Mi,16Mi,24Mi,"
                                 "32Mi,48Mi,64Mi,128Mi,256Mi,1Gi",
                                 "working set", MB_BYTES, .quick = "32Ki,1Mi,2Mi,16Mi,1Gi",
                                 .min = SWEEP_TILE_BYTES, .max = 64 * MB_GIB,
                                 .multiple_of = SWEEP_TILE_BYTES}};
