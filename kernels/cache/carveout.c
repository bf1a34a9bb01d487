#include "kernels/cache/probe_case.h"

enum { LOAD, TEXTURE };

// What the programming guide lists for each generation. The driver would round any other size up.
static bool is_offered(const MbDevice *device, size_t bytes) {
    return bytes <= device->shared_bytes_per_sm &&
           (device->sm_version >= 80 || bytes % (32 * MB_KIB) == 0);
}

static void set_up_point(MbCase *c) {
    if (!is_offered(mb_device(c), mb_axis(c, 0))) {
        mb_skip(c, "needs an SM that offers this carve-out");
        return;
    }
    set_up_source(c, MB_MIB);
}

static void set_up_case(MbCase *c) {
    Search search = {
        .probe = {*(const Source *)mb_state(c), 128, .shared_bytes = (unsigned)mb_axis(c, 0)},
        .curve = {NULL, 8 * MB_KIB, 384 * MB_KIB},
        .unit_bytes = MB_KIB,
    };
    search.probe.source.path = mb_variant(c) == LOAD ? BY_LOAD : BY_TEXTURE;
    set_up_search(c, search);
}

static void expect(MbCase *c) {
    expect_misses_above_size(c, mb_counter(c, "l2_sectors"));
}

#define CARVEOUTS "0,8Ki,16Ki,32Ki,64Ki,100Ki,132Ki,164Ki,196Ki,228Ki"

static const MbAxis axes[] = {
    {"carveout", CARVEOUTS, "shared memory per SM", MB_BYTES, .quick = "0,64Ki",
     .choices = CARVEOUTS},
};

static const MbVariant variants[] = {
    [LOAD] = {"load", "plain loads"},
    [TEXTURE] = {"texture", "tex1Dfetch"},
};

static const char analysis[] =
    "size load of resolution_bytes where carveout=0 as l1.bytes\n"
    "  found: L1 holds {size} in a kernel without shared memory.\n"
    "cost load\n"
    "  costs: Beside {a:x} of shared memory, it holds {a:value} KiB.\n"
    "  flat: Of the carve-outs that were tried, none takes from it.\n"
    "else values\n"
    "detail duel texture load margin 5%\n"
    "  tie: The texture path gets as much.\n"
    "  better,mixed,worse: The texture path gets {figures}.\n"
    "advice cost load margin 10%\n"
    "  costs: holds\n"
    "  flat: no-longer\n"
    "map size load of resolution_bytes where carveout=8Ki as l1.bytes_beside_8_kib\n"
    "map size load of resolution_bytes where carveout=16Ki as l1.bytes_beside_16_kib\n"
    "map size load of resolution_bytes where carveout=32Ki as l1.bytes_beside_32_kib\n"
    "map size load of resolution_bytes where carveout=64Ki as l1.bytes_beside_64_kib\n"
    "map size load of resolution_bytes where carveout=100Ki as l1.bytes_beside_100_kib\n"
    "map size load of resolution_bytes where carveout=132Ki as l1.bytes_beside_132_kib\n"
    "map size load of resolution_bytes where carveout=164Ki as l1.bytes_beside_164_kib\n"
    "map size load of resolution_bytes where carveout=196Ki as l1.bytes_beside_196_kib\n"
    "map size load of resolution_bytes where carveout=228Ki as l1.bytes_beside_228_kib\n"
    "map size texture of resolution_bytes where carveout=0 as texture.l1.bytes";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "cache/carveout",
    .question = "How much of L1 is left beside shared memory?",
    .advice = "Shared memory is taken from L1.",
    .unit = "KiB",
    .value_label = "largest working set that fits L1",
    .axes = MB_LIST(axes),
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "bars",
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .expect = expect,
    SEARCH_FIELDS,
};
MB_REGISTER(experiment)
