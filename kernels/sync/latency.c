#include "kernels/sync/latency.h"

#include "kernels/common/chase_case.h"

static void set_up_point(MbCase *c) {
    Chain *chain = set_up_chain(c, IN_GLOBAL, CHASE_LINE_BYTES);
    chain->timed_steps = CHASE_UNROLL * 67;
    mb_set_work(c, chain->timed_steps);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_operation_chase((Operation)mb_variant(c), *(const Chain *)mb_state(c),
                                  mb_output(c), stream);
}

#define SHARED_ATOMICS "smsp__inst_executed_op_shared_atom.sum"

static void expect(MbCase *c) {
    const char *const counters[] = {
        [L2_LOAD] = "l2_sectors",           [GLOBAL_ATOMIC] = "atomic_sectors",
        [SHARED_LOAD] = "shared_requests",  [SHARED_ATOMIC] = SHARED_ATOMICS,
        [CLUSTER_LOAD] = "cluster_sectors", [BULK_COPY] = "bulk_sectors",
    };
    mb_expect_near(c, "accesses of that kind per step",
                   mb_counter(c, counters[mb_variant(c)]) / chase_steps(c), 1, 0.05);
}

static const MbAxis axes[] = {
    {"bytes", "32Ki", "working set", MB_BYTES, .min = 4 * MB_KIB, .max = 48 * MB_KIB,
     .multiple_of = CHASE_LINE_BYTES},
};

static const MbVariant variants[] = {
    [L2_LOAD] = {"l2-load", "a load that hits in L2"},
    [GLOBAL_ATOMIC] = {"global-atomic", "atomicAdd on global memory, in all of L2's partitions"},
    [SHARED_LOAD] = {"shared-load", "a load from the block's own shared memory"},
    [SHARED_ATOMIC] = {"shared-atomic", "atomicAdd on shared memory", .versus = "shared-load"},
    [CLUSTER_LOAD] = {"cluster-load", "a load from the shared memory of another block",
                      .versus = "shared-load", .min_sm_version = 90},
    [BULK_COPY] = {"bulk-copy", "a bulk copy of 16 bytes from L2, its wait, and a load of one word",
                   .min_sm_version = 90},
};

static const char analysis[] = "values global-atomic as l2.atomic_cycles\n"
                               "  measured: An atomic takes {a:value} cycles in global memory[, "
                               "where a load from L2 takes {l2-load:value}].\n"
                               "values cluster-load as shared.cluster.latency_cycles\n"
                               "  measured: A load from another block takes {a:value}.\n"
                               "detail values bulk-copy as l2.bulk_copy_cycles\n"
                               "  measured: A bulk copy takes {a:value} cycles[, and an atomic in "
                               "shared memory {shared-atomic:value}].\n"
                               "advice duel global-atomic l2-load margin 100%\n"
                               "  tie,better: no-longer\n"
                               "  worse: holds\n"
                               "map values shared-atomic as shared.atomic_cycles";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "sync/latency",
    .question = "How long do an atomic, a load from another block and a bulk copy take?",
    .advice = "An atomic takes many times as long as a load.",
    .quantity = MB_LATENCY,
    .work_name = "operations",
    .value_label = "latency per operation",
    .axes = MB_LIST(axes),
    .awkward_points = "bytes=4224",
    .counters = "atomic_sectors,shared_requests,cluster_sectors,bulk_sectors," SHARED_ATOMICS,
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(Chain),
    .set_up_point = set_up_point,
    .launch = launch,
    .verify = verify_chase,
    .read_value = cycles_per_step,
    .expect = expect,
};
MB_REGISTER(experiment)
