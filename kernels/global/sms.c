#include "kernels/global/sms_survey.h"

#include "kernels/common/chase_case.h"
#include "kernels/common/sm_census.h"

static void set_up_case(MbCase *c) {
    unsigned sm = (unsigned)mb_axis(c, 0);
    if (sm >= mb_device(c)->sm_count) {
        mb_omit(c, "needs more SMs than this GPU has");
        return;
    }
    Chain *chain = mb_state(c);
    *chain =
        (Chain){IN_GLOBAL, mb_allocate_words(c, (size_t)VISIT_LINKS * CHASE_LINE_BYTES, mb_seed(c)),
                .links = VISIT_LINKS, .seed = mb_seed(c)};
    if (!mb_allocate_output(c, sizeof(Visit))) {
        return;
    }
    cudaMemset(mb_output(c), 0, sizeof(Visit)); // each kernel writes only a part
    build_chain(*chain);
    mb_set_work(c, VISIT_STEPS);
    SmPlace place = place_of_sm(c, sm, *chain, mb_output(c));
    mb_set_figure(c, "partition", place.partition);
    mb_set_figure(c, "cluster_group", place.cluster_group);
    mb_set_figure(c, "near_atomic_cycles", place.near_atomic_cycles);
    mb_set_figure(c, "far_atomic_cycles", place.far_atomic_cycles);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_loads_on(id_of_sm(mb_device(c), (unsigned)mb_axis(c, 0)),
                           *(const Chain *)mb_state(c), mb_output(c), stream);
}

static double read_value(MbCase *c) {
    ChaseResult result = download_visit(c, mb_output(c)).loads;
    require_chase_end(c, result, link_at_step(*(const Chain *)mb_state(c), 1 + VISIT_STEPS));
    return (double)result.cycles / VISIT_STEPS;
}

static void verify(MbCase *c) {
    read_value(c);
}

// Each line is read once before the chase. The other blocks add their looks at the claim, some of
// which miss.
static void expect(MbCase *c) {
    mb_expect_at_least(c, "percent of L2 hits", mb_counter(c, "l2_hit_pct"), 60);
    mb_expect_at_least(c, "L2 sectors per step",
                       (mb_counter(c, "l2_sectors") - VISIT_LINKS) / VISIT_STEPS, 1);
}

static const MbAxis axes[] = {
    {"sm", "0..255", "SM", .quick = "0,1,2,3", .max = MOST_SMS - 1},
};

static const MbVariant variants[] = {{"load", "dependent loads that hit in L2"}};

static const char analysis[] = "chip as l2.latency_cycles\n"
                               "  measured: A hit in L2 takes from {a:value} to {b:value} cycles, "
                               "depending on the SM, with a median of {median}.\n"
                               "  partial: On the SMs that were measured, a hit in L2 takes from "
                               "{a:value} to {b:value} cycles.\n"
                               "detail chip\n"
                               "  measured: Partitions of L2 divide the SMs into {partitions}.\n"
                               "advice spread margin 5%\n"
                               "  even: holds\n"
                               "  uneven: no-longer\n"
                               "map chip of near_atomic_cycles as l2.near_atomic_cycles\n"
                               "map chip of far_atomic_cycles as l2.far_atomic_cycles";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "global/sms",
    .question = "Is L2 equally far from every SM?",
    .advice = "All SMs are alike.",
    .quantity = MB_LATENCY,
    .work_name = "loads",
    .value_label = "latency per load",
    .axes = MB_LIST(axes),
    .figures = "partition,cluster_group,near_atomic_cycles,far_atomic_cycles",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(Chain),
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .read_value = read_value,
    .expect = expect,
};
MB_REGISTER(experiment)
