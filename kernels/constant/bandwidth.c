#include "kernels/constant/level.h"
#include "kernels/constant/reads_case.h"

enum { LINE_BYTES = 64 };

// In the order of the variants.
static const struct {
    ReadPath path;
    unsigned read_words;
} forms[] = {
    {CONSTANT_HIDDEN, 1},        {CONSTANT_UNIFORM, 1},          {CONSTANT_FIXED, 1},
    {CONSTANT_HIDDEN_SYNCED, 1}, {CONSTANT_UNIFORM_UNSYNCED, 1}, {CONSTANT_HIDDEN, 2},
    {CONSTANT_HIDDEN, 4},        {CONSTANT_HIDDEN_SYNCED, 2},
};

static void set_up_case(MbCase *c) {
    size_t bytes = mb_axis(c, 0);
    ReadPath path = forms[mb_variant(c)].path;
    mb_set_work(c, set_up_reads(c, path, bytes, 1) * sizeof(uint32_t));
    ((TableReads *)mb_case_state(c))->read_words = forms[mb_variant(c)].read_words;
    if (path == CONSTANT_HIDDEN) {
        set_constant_level(c, bytes, 4 * CONSTANT_L1_BYTES - 1);
    } else if (path == CONSTANT_FIXED && bytes != 512 && bytes != MB_KIB && bytes != 2 * MB_KIB) {
        mb_skip(c, "only tables of 512 B, 1 KiB and 2 KiB are unrolled");
    } else if (path == CONSTANT_UNIFORM_UNSYNCED && bytes < 16 * MB_KIB) {
        mb_omit(c, "needs a table of 16 KiB or more: in a smaller one, the loss comes and goes");
    }
}

// Warps stay together, so when one misses a line, many that follow wait for it too.
static void expect(MbCase *c) {
    expect_requests(c);
    size_t bytes = mb_axis(c, 0);
    if (mb_variant(c) == 0 && (bytes <= CONSTANT_L1_BYTES || bytes >= 4 * CONSTANT_L1_BYTES)) {
        bool fits = bytes <= CONSTANT_L1_BYTES;
        mb_expect_between(c, "share of requests that miss the constant L1",
                          mb_counter(c, "constant_misses") / mb_counter(c, "constant_requests"),
                          fits ? 0 : 0.05, fits ? 0.005 : 1);
    }
}

static const MbAxis axes[] = {
    {"bytes", "512,2Ki,4Ki,16Ki,64Ki", "size of the table", MB_BYTES, .quick = "512,16Ki",
     .min = LINE_BYTES, .max = CONSTANT_BYTES, .multiple_of = LINE_BYTES},
};

static const MbVariant variants[] = {
    {"broadcast", "4-byte reads at an index that the compiler cannot see to be uniform",
     READS_SHAPES, .space = "constant"},
    {"broadcast-uniform", "an index that it can see to be uniform, and a barrier per 2 KiB",
     READS_SHAPES},
    {"broadcast-fixed", "addresses known at compile time", READS_SHAPES},
    {"broadcast-synced", "the hidden index with that barrier", READS_SHAPES, .versus = "broadcast"},
    {"broadcast-uniform-unsynced", "the uniform index without that barrier, at full occupancy",
     "blocks_per_sm=2", .role = MB_REFERENCE},
    {"broadcast-8-byte", "the hidden index with 8-byte reads", READS_SHAPES, .space = "constant"},
    {"broadcast-16-byte", "the hidden index with 16-byte reads", READS_SHAPES, .space = "constant"},
    {"broadcast-8-byte-synced", "8-byte reads with the barrier", READS_SHAPES,
     .versus = "broadcast-8-byte"},
};

static const char analysis[] =
    "duel broadcast-8-byte broadcast margin 10% where bytes=..2Ki\n"
    "  better,mixed: If the compiler cannot see that all lanes use one index, read 8 bytes at a "
    "time: {a:value} GB/s, against {b:value} with single words.\n"
    "  tie,worse: If the compiler cannot see that all lanes use one index, expect {b:value} GB/s. "
    "Wider reads gain nothing.\n"
    "else levels broadcast\n"
    "  measured: If the compiler cannot see that all lanes use one index, words come at {rates}.\n"
    "else values\n"
    "detail values broadcast-uniform broadcast-fixed where bytes=..512\n"
    "  measured: If it can, the rate is at least {a:value} GB/s[, and {broadcast-fixed:value} with "
    "fixed addresses].\n"
    "advice duel broadcast broadcast-fixed margin 10% where bytes=..512\n"
    "  tie,better: holds\n"
    "  worse: depends";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "constant/bandwidth",
    .question = "How fast does constant memory feed threads that all read the same word?",
    .advice = "A constant that all threads read is as fast as a register.",
    .revision = 4,
    .quantity = MB_BANDWIDTH,
    .value_label = "bytes delivered, counting each thread's copy",
    .counters = "constant_requests,constant_misses,instructions",
    .axes = MB_LIST(axes),
    .awkward_points = "bytes=192,1Ki,64Ki",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .set_up_case = set_up_case,
    .expect = expect,
    READS_FIELDS,
};
MB_REGISTER(experiment)
