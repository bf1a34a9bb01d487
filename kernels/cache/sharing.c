// If two paths share a cache, traffic on one evicts what the other has left there.
#include "kernels/cache/probe_case.h"

enum { UNDISTURBED, AFTER_LOADS };
enum { ROUNDS = 16 };

static void set_up_point(MbCase *c) {
    set_up_source(c, (1 + ROUNDS) * (size_t)EVICTOR_BYTES);
}

static void set_up_case(MbCase *c) {
    Probe *probe = mb_case_state(c);
    *probe = (Probe){*(const Source *)mb_state(c), .laps = 1, .rounds = ROUNDS};
    probe->source.path = (LoadPath)mb_axis(c, 0);
    bool is_constant = probe->source.path == BY_CONSTANT;
    probe->stride_bytes = is_constant ? 64 : 128;
    probe->links = probe->timed_steps = is_constant ? 20 : 128;
    if (mb_variant(c) == AFTER_LOADS) {
        probe->evictor = probe->source.words + EVICTOR_BYTES / sizeof(uint32_t);
    }
    mb_set_work(c, ROUNDS * probe->timed_steps);
    mb_allocate_output(c, sizeof(ProbeResult));
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_probe(*(const Probe *)mb_case_state(c), mb_output(c), stream);
}

static double read_value(MbCase *c) {
    return cycles_per_timed_step(c, *(const Probe *)mb_case_state(c), mb_output(c));
}

static void verify(MbCase *c) {
    read_value(c);
}

// A link that was evicted misses in every round. The block's first reads and the kernel's arguments
// miss too.
static void expect(MbCase *c) {
    const Probe *probe = mb_case_state(c);
    bool is_constant = probe->source.path == BY_CONSTANT;
    double others = probe->evictor ? (double)ROUNDS * EVICTOR_BYTES / EVICTOR_STRIDE : 0;
    double misses =
        is_constant ? mb_counter(c, "constant_misses") : mb_counter(c, "l2_sectors") - others;
    double evicted = probe->evictor && !is_constant;
    mb_expect_between(c, "misses per timed load", misses / mb_work(c), 0.8 * evicted,
                      evicted + 0.4);
}

static const MbAxis axes[] = {
    {"path", .label = "how a small set is read", .categories = "load,ldg,texture,constant",
     .quick = "load,texture,constant"},
};

static const MbVariant variants[] = {
    [UNDISTURBED] = {"undisturbed", "a second read of the set"},
    [AFTER_LOADS] = {"after-loads", "the same after plain loads of 1 MiB of other data"},
};

static const char analysis[] =
    "duel after-loads undisturbed margin 25% where path=load\n"
    "  tie,better: Do not trust what follows: the loads did not even evict other plain loads.\n"
    "duel after-loads undisturbed margin 25% where path=texture as texture.shares_l1\n"
    "  worse: Expect no second cache from textures: plain loads evict their data, and a fetch then "
    "takes {a:value} cycles instead of {b:value}.\n"
    "  tie: Textures have a cache of their own.\n"
    "duel after-loads undisturbed margin 25% where path=ldg as ldg.shares_l1\n"
    "  worse: __ldg uses L1.\n"
    "  tie: __ldg has a cache of its own.\n"
    "detail duel after-loads undisturbed margin 25% where path=constant as constant.shares_l1\n"
    "  worse: Constant memory uses L1.\n"
    "  tie: Constant memory has a cache of its own.\n"
    "advice duel after-loads undisturbed margin 25% where path=texture\n"
    "  worse: no-longer\n"
    "  tie: holds\n"
    "advice duel after-loads undisturbed margin 25% where path=ldg\n"
    "  worse: no-longer\n"
    "  tie: holds";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "cache/sharing",
    .question = "Which ways of reading memory share one cache?",
    .advice = "Textures and __ldg give you a second cache.",
    .quantity = MB_LATENCY,
    .work_name = "loads",
    .value_label = "latency per load",
    .axes = MB_LIST(axes),
    .counters = "constant_misses",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "bars",
    .state_bytes = sizeof(Source),
    .case_state_bytes = sizeof(Probe),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .read_value = read_value,
    .expect = expect,
};
MB_REGISTER(experiment)
