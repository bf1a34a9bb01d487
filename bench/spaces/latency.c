// The latency of all five memory spaces, by one method.
#include "kernels/spaces/latency.h"
#include "bench/common/checks.h"
#include "bench/common/constant_level.h"

static Chain *describe_chain(Case *trial, ChaseSpace space, size_t line_bytes) {
    Chain *chain = trial->state;
    size_t bytes = trial->point->axis[0];
    *chain = (Chain){
        .space = space,
        .links = (uint32_t)(bytes / line_bytes),
        .warps = 1,
        // Small sets get more steps, so that filling L1 is a small part of what the counters see.
        .timed_steps = CHASE_UNROLL * (bytes <= 512 * KIB ? 541 : 137),
        .seed = trial->point->seed,
    };
    trial->row->work = chain->timed_steps;
    size_t result_bytes = MOST_CHASING_WARPS * sizeof(ChaseResult);
    declare_output(trial, point_allocate(trial->point, result_bytes), result_bytes);
    if (space != IN_LOCAL && space != IN_SHARED) {
        chain->memory = allocate_input(trial->point, bytes, chain->seed);
    }
    if (chain->memory) {
        build_chain(*chain);
    }
    return chain;
}

static void describe_global(Case *trial) {
    describe_chain(trial, IN_GLOBAL, CHASE_LINE_BYTES);
    trial->footprint_bytes = trial->point->axis[0];
}

static void describe_texture(Case *trial) {
    Chain *chain = describe_chain(trial, IN_TEXTURE, CHASE_LINE_BYTES);
    trial->footprint_bytes = trial->point->axis[0];
    chain->texture = case_linear_texture(trial, chain->memory, trial->footprint_bytes, 1);
}

static void describe_local(Case *trial) {
    Chain *chain = describe_chain(trial, IN_LOCAL, CHASE_LINE_BYTES);
    trial->footprint_bytes = trial->point->axis[0];
    chain->warps = (chain->links + LOCAL_CHAIN_LINKS - 1) / LOCAL_CHAIN_LINKS;
    chain->links /= chain->warps;
}

static void describe_shared(Case *trial) {
    describe_chain(trial, IN_SHARED, CHASE_LINE_BYTES);
    trial->row->level = "shared";
    require_shared_bytes(trial, trial->point->axis[0]);
}

static void describe_constant(Case *trial) {
    describe_chain(trial, IN_CONSTANT, CONSTANT_LINE_BYTES);
    guess_constant_level(trial, trial->point->axis[0]);
}

static void prepare(Case *trial) {
    prepare_chase(*(const Chain *)trial->state);
}

static Kernel launch(Case *trial) {
    return launch_chase(*(const Chain *)trial->state, trial->output);
}

// Every sample is verified: a chase that went astray ends on another link.
static double cycles_a_step(Case *trial) {
    const Chain *chain = trial->state;
    ChaseResult results[MOST_CHASING_WARPS];
    cudaMemcpy(results, trial->output, sizeof results, cudaMemcpyDeviceToHost);
    uint32_t expected = link_at_step(*chain, CHASE_WARM_STEPS + chain->timed_steps);
    double cycles = 0;
    for (uint32_t warp = 0; warp < chain->warps; warp++) {
        if (results[warp].last_link != expected) {
            case_fail(trial, "wrong answer: the chase ended at link %llu, not %u",
                      (unsigned long long)results[warp].last_link, expected);
        }
        cycles += (double)results[warp].cycles;
    }
    return cycles / chain->warps / chain->timed_steps;
}

static void verify(Case *trial) {
    cycles_a_step(trial);
}

static void expect(Case *trial, const Row *counted) {
    const Chain *chain = trial->state;
    double steps = (double)chain->warps * (CHASE_WARM_STEPS + chain->timed_steps);
    if (trial->footprint_bytes) {
        explain_by(trial, "L2 sectors a step", counted->l2_sectors / steps);
    }
    switch (chain->space) {
    case IN_GLOBAL:
        expect_near(trial, "global sectors a step", counted->load_sectors / steps, 1, 0.01);
        break;
    case IN_TEXTURE:
        expect_near(trial, "texture sectors a step", counted->texture_sectors / steps, 1, 0.01);
        break;
    case IN_LOCAL: // the kernel also stores its chain
        expect_near(trial, "local sectors a step", counted->local_sectors / steps,
                    1 + chain->warps * chain->links / steps, 0.01);
        break;
    case IN_SHARED:
        expect_near(trial, "shared loads a step", counted->shared_requests / steps, 1, 0.01);
        break;
    case IN_CONSTANT:
        count_constant_level(trial, counted->constant_misses / steps);
        expect_near(trial, "constant requests a step", counted->constant_requests / steps, 1, 0.05);
    }
}

#define CHASE(space_name, describe_space)                                                          \
    .name = space_name "/latency", .revision = 1, .unit = UNIT_CYCLES, .work_name = "loads",       \
    .question = "How long does one load from " space_name " memory take?",                         \
    .caches = CACHES_PREPARED,                                                                     \
    .variants = {{"chase", "a chain of dependent loads in random order", .space = (space_name)}},  \
    .state_bytes = sizeof(Chain), .describe = (describe_space), .prepare = prepare,                \
    .launch = launch, .verify = verify, .figure = cycles_a_step, .expect = expect

#define THROUGH_DRAM                                                                               \
    {                                                                                              \
        "bytes",                                                                                   \
            "4Ki,16Ki,32Ki,64Ki,96Ki,128Ki,192Ki,224Ki,256Ki,320Ki,512Ki,1Mi,2Mi,4Mi,8Mi,16Mi,"    \
            "20Mi,24Mi,28Mi,36Mi,44Mi,52Mi,64Mi,96Mi,128Mi,256Mi,512Mi",                           \
            .quick = "16Ki,8Mi,256Mi", .min = 256, .max = 2 * GIB, .multiple_of = CHASE_LINE_BYTES \
    }

const Experiment global_latency = {
    CHASE("global", describe_global),
    .axes = {THROUGH_DRAM},
    .awkward_points = "bytes=640,1000064",
};

const Experiment texture_latency = {
    CHASE("texture", describe_texture),
    .counters = "texture_sectors",
    .axes = {THROUGH_DRAM},
    .awkward_points = "bytes=640,1000064",
};

const Experiment local_latency = {
    CHASE("local", describe_local),
    .counters = "local_sectors",
    .axes = {{"bytes", "4Ki,16Ki,32Ki,64Ki,128Ki,192Ki,256Ki,320Ki,512Ki,1Mi,2Mi",
              .quick = "16Ki,1Mi", .min = 4 * KIB, .max = 2 * MIB, .multiple_of = 4 * KIB}},
    .awkward_points = "bytes=68Ki",
};

const Experiment shared_latency = {
    CHASE("shared", describe_shared),
    .counters = "shared_requests",
    .axes = {{"bytes", "4Ki,16Ki,48Ki,64Ki,96Ki,160Ki,224Ki", .quick = "16Ki", .min = 256,
              .max = MIB, .multiple_of = CHASE_LINE_BYTES}},
    .awkward_points = "bytes=640",
};

const Experiment constant_latency = {
    CHASE("constant", describe_constant),
    .counters = "constant_requests,constant_misses",
    .axes = {{"bytes", "512,1Ki,1536,2Ki,3Ki,4Ki,8Ki,16Ki,24Ki,32Ki,48Ki,64Ki", .quick = "1Ki,16Ki",
              .min = 128, .max = CONSTANT_CHAIN_BYTES, .multiple_of = CONSTANT_LINE_BYTES}},
    .awkward_points = "bytes=320,64Ki",
};
