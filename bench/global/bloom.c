#include "kernels/global/bloom.h"
#include "bench/common/checks.h"

#include <string.h>

// The queries are numbered as BloomPath is.
enum { INSERT = QUERY_SHARED + 1 };
// Ten bits an item is the usual fill. The limit keeps the host's own filter quick to build.
enum { BITS_AN_ITEM = 10, INSERTS = 4 << 20, QUERIES = 16 << 20 };

typedef struct {
    Bloom bloom;
    size_t table_bytes;
    uint32_t *table;     // filled by the insert kernel, for the queries
    uint32_t *reference; // filled by the host
    cudaTextureObject_t texture;
} State;

static void build_on_host(Bloom bloom, uint32_t *table) {
    memset(table, 0, bloom.bits / 8);
    for (uint32_t item = 0; item < bloom.members; item++) {
        for (uint32_t probe = 0; probe < BLOOM_PROBES; probe++) {
            uint32_t bit = bloom_bit(bloom, item, probe);
            table[bit / 32] |= 1U << bit % 32;
        }
    }
}

static void set_up(Point *point) {
    State *state = point->state;
    uint32_t bits = (uint32_t)point->axis[0];
    uint32_t members = bits / BITS_AN_ITEM < INSERTS ? bits / BITS_AN_ITEM : INSERTS;
    state->bloom = (Bloom){bits, members, point->seed};
    state->table_bytes = bits / 8;
    state->table = point_allocate(point, state->table_bytes);
    state->reference = point_allocate(point, state->table_bytes);
    uint32_t *on_host = point_allocate_pageable(point, state->table_bytes);
    if (point_fits(point)) {
        cudaMemset(state->table, 0, state->table_bytes);
        launch_bloom_insert(state->bloom, state->table, members);
        build_on_host(state->bloom, on_host);
        cudaMemcpy(state->reference, on_host, state->table_bytes, cudaMemcpyHostToDevice);
    }
}

static void describe(Case *trial) {
    State *state = trial->state;
    bool inserts = trial->variant == INSERT;
    size_t output_bytes = inserts ? state->table_bytes : QUERIES;
    declare_output(trial, point_allocate(trial->point, output_bytes), output_bytes);
    trial->row->work = inserts ? INSERTS : QUERIES;
    if (trial->variant == QUERY_SHARED) {
        trial->row->level = "shared";
        require_shared_bytes(trial, state->table_bytes);
        return;
    }
    trial->footprint_bytes = state->table_bytes;
    if (trial->variant == QUERY_TEXTURE) {
        state->texture = case_linear_texture(trial, state->table, state->table_bytes, 1);
    }
}

static void prepare(Case *trial) {
    if (trial->variant == INSERT) {
        cudaMemsetAsync(trial->output, 0, trial->output_bytes, NULL);
    }
}

static Kernel launch(Case *trial) {
    const State *state = trial->state;
    if (trial->variant == INSERT) {
        return launch_bloom_insert(state->bloom, trial->output, INSERTS);
    }
    return launch_bloom_query(state->bloom, (BloomPath)trial->variant, state->table, state->texture,
                              trial->output, QUERIES);
}

static void verify(Case *trial) {
    const State *state = trial->state;
    require_no_mismatch(
        trial, trial->variant == INSERT
                   ? compare_words(trial->output, state->reference, state->bloom.bits / 32)
                   : check_bloom_answers(state->bloom, state->reference, trial->output, QUERIES));
}

static void expect(Case *trial, const Row *counted) {
    double warps = counted->work / WARP_THREADS;
    explain_by(trial, "L2 sectors an operation", counted->l2_sectors / counted->work);
    expect_only_if(trial, trial->variant == QUERY_TEXTURE, "texture sectors a warp",
                   counted->texture_sectors / warps, BLOOM_PROBES);
    if (trial->variant == INSERT) {
        expect_at_least(trial, "atomic sectors a warp", counted->atomic_sectors / warps,
                        BLOOM_PROBES);
    } else if (trial->variant != QUERY_TEXTURE) {
        double loads =
            trial->variant == QUERY_SHARED ? counted->shared_requests : counted->load_requests;
        expect_near(trial, "loads a warp", loads / warps, BLOOM_PROBES, 0.01);
    }
}

const Experiment global_bloom = {
    .name = "global/bloom",
    .question =
        "Through which memory should a kernel query a Bloom filter that another has filled?",
    .revision = 1,
    .unit = UNIT_G_PER_S,
    .work_name = "operations",
    .counters = "texture_sectors,atomic_sectors,shared_requests",
    .axes = {{"bits", "64Ki,256Ki,1Mi,4Mi,16Mi,64Mi,256Mi,1Gi", .quick = "256Ki,16Mi", .min = 128,
              .max = 2 * GIB, .multiple_of = 128}},
    .awkward_points = "bits=128,100096",
    .variants =
        {
            [QUERY_GLOBAL] = {"global", "queries by read-only global loads"},
            [QUERY_TEXTURE] = {"texture", "queries by tex1Dfetch"},
            [QUERY_SHARED] = {"shared", "queries of a copy in each block's shared memory"},
            [INSERT] = {"insert", "inserts by atomicOr", .role = ROLE_REFERENCE},
        },
    .state_bytes = sizeof(State),
    .set_up = set_up,
    .describe = describe,
    .prepare = prepare,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
