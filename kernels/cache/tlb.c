// With links megabytes apart, all of them fit in L2, however much memory they span. A step in their
// latency is then the cost of translating their addresses.
//
// The span is aligned. One that crosses a large power of two falls unevenly on the TLB's sets, and
// overflows some of them early.
#include "kernels/cache/probe_case.h"

static void set_up_case(MbCase *c) {
    size_t bytes;
    Search search = {
        .probe = {{BY_L2_LOAD, mb_allocate_rest_aligned(c, &bytes), .seed = mb_seed(c)},
                  mb_axis(c, 0)},
        .takes_last_step = true,
        .unit_bytes = MB_GIB,
    };
    if (!search.probe.source.words || !mb_claim(c, bytes < MB_GIB ? MB_GIB - bytes : 0)) {
        return;
    }
    fill_links(search.probe, bytes);
    search.curve = (MbCurve){NULL, 512 * MB_MIB, bytes};
    set_up_search(c, search);
}

// No counter sees the TLB. These show that the step is not that of a cache. The first of twelve
// laps finds L2 empty.
static void expect(MbCase *c) {
    mb_expect_at_least(c, "percent of L2 hits", mb_counter(c, "l2_hit_pct"), 85);
}

static const MbAxis axes[] = {
    {"stride", "32Mi", "distance between the words that are read", MB_BYTES, .min = 2 * MB_MIB,
     .max = 64 * MB_MIB, .multiple_of = 2 * MB_MIB},
};

static const MbVariant variants[] = {{"chase", "dependent loads that hit in L2"}};

static const char analysis[] = "size of resolution_bytes as tlb.reach_bytes\n"
                               "  found: Keep random reads within {size}. Loads that span more are "
                               "slower, even when they hit in L2.\n"
                               "  missing: No limit was measured.\n"
                               "advice size of resolution_bytes\n"
                               "  found: depends";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "cache/tlb",
    .question = "How much memory does the TLB reach?",
    .advice = "A GPU's pages are so large that the TLB does not matter.",
    .revision = 2,
    .unit = "GiB",
    .value_label = "largest span that the TLB covers",
    .axes = MB_LIST(axes),
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .set_up_case = set_up_case,
    .expect = expect,
    SEARCH_FIELDS,
};
MB_REGISTER(experiment)
