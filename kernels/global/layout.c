#include "kernels/global/layout.h"

#include <math.h>

enum { FIELDS, USED, SPAN };
enum { ALL, QUARTER, ONE };
enum { FIELD_BYTES = sizeof(uint32_t), BANKS = 32, LARGEST_DRAM_FETCH_BYTES = 64 };

// With columns that are only aligned to a line, reading 64 of them is a few percent slower.
enum { COLUMN_ALIGNMENT_WORDS = 1024 };

// A wavefront is one cycle of the array that holds L1 and shared memory.
#define WAVEFRONTS "l1tex__data_pipe_lsu_wavefronts.sum"

typedef struct {
    const uint32_t *words;
    uint32_t *results;
} State;

static unsigned fields_used(const MbCase *c) {
    unsigned fields = (unsigned)mb_axis(c, FIELDS);
    return mb_axis(c, USED) == ALL ? fields : mb_axis(c, USED) == QUARTER ? fields / 4 : 1;
}

// Columns that are never read need no memory.
static unsigned fields_stored(const MbCase *c, Layout layout) {
    return layout == LAYOUT_COLUMNS ? fields_used(c) : (unsigned)mb_axis(c, FIELDS);
}

// Each layout has as many records as fill the span, with their results, so that each moves far more
// than L2 holds.
static unsigned record_count(const MbCase *c, Layout layout) {
    return (unsigned)(mb_axis(c, SPAN) / FIELD_BYTES / (fields_stored(c, layout) + 1));
}

static Records records_of(const MbCase *c) {
    const State *state = mb_state(c);
    unsigned count = record_count(c, (Layout)mb_variant(c));
    unsigned pitch = mb_variant(c) == LAYOUT_COLUMNS ? count + -count % COLUMN_ALIGNMENT_WORDS
                                                     : (unsigned)mb_axis(c, FIELDS);
    return (Records){state->words, count, pitch, fields_used(c)};
}

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    size_t padding_bytes = (size_t)fields_used(c) * COLUMN_ALIGNMENT_WORDS * FIELD_BYTES;
    state->words = mb_allocate_words(c, mb_axis(c, SPAN) + padding_bytes, mb_seed(c));
    state->results = mb_allocate(c, (size_t)record_count(c, LAYOUT_COLUMNS) * FIELD_BYTES);
    mb_set_shapes(c, fields_used(c) < 8    ? "threads=256,128 records=4,1"
                     : fields_used(c) < 64 ? "threads=256,128,64,32 records=1"
                                           : "threads=128,64,32 records=1");
}

static void set_up_case(MbCase *c) {
    Records records = records_of(c);
    mb_set_output(c, ((State *)mb_state(c))->results, (size_t)records.count * FIELD_BYTES);
    mb_set_work(c, (double)records.count * (records.used + 1) * FIELD_BYTES);
    mb_set_footprint(c, mb_axis(c, SPAN));
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    FoldShape shape = {mb_shape(c, "threads"), mb_shape(c, "records")};
    return launch_fold((Layout)mb_variant(c), records_of(c), mb_output(c), shape, stream);
}

static void verify(MbCase *c) {
    mb_require_no_mismatch(
        c, check_fold((Layout)mb_variant(c), records_of(c), mb_output(c), mb_seed(c)));
}

// The greatest common divisor of a number and a power of two.
static unsigned shared_factor(unsigned number, unsigned power_of_two) {
    return (number | power_of_two) & -(number | power_of_two);
}

// The mean bytes per record of the aligned units that hold its used fields.
static double bytes_touched(Records records, unsigned unit_bytes) {
    unsigned record_bytes = records.pitch * FIELD_BYTES;
    unsigned step = shared_factor(record_bytes, unit_bytes);
    unsigned steps = (records.used * FIELD_BYTES + step - 1) / step;
    return fmin(record_bytes, (steps - 1) * step + unit_bytes);
}

// Where one thread reads a record in several loads, a line can leave the caches between them.
static void expect_dram_traffic(MbCase *c, Records records) {
    bool are_columns = mb_variant(c) == LAYOUT_COLUMNS;
    bool may_refetch = !are_columns && mb_variant(c) != LAYOUT_STAGED && records.used >= 4;
    double used = records.used * FIELD_BYTES, declared = used + FIELD_BYTES;
    double least = (are_columns ? used : bytes_touched(records, MB_SECTOR_BYTES)) + FIELD_BYTES;
    double most =
        (are_columns ? used : bytes_touched(records, LARGEST_DRAM_FETCH_BYTES)) + FIELD_BYTES;
    double slack = 0.03 + (double)mb_device(c)->l2_bytes / (least * records.count);
    double most_bytes = most / declared * (may_refetch ? 1.5 : 1 + slack) * mb_work(c);
    if (mb_is_far_beyond_l2(mb_device(c), mb_footprint(c))) {
        mb_expect_between(
            c, "DRAM traffic divided by the bytes used",
            (mb_counter(c, "dram_read_bytes") + mb_counter(c, "dram_write_bytes")) / mb_work(c),
            least / declared * fmax(1 - slack, 0),
            mb_most_dram_bytes(c, most_bytes, are_columns ? MB_STREAMED : MB_SCATTERED) /
                mb_work(c));
    }
}

// At most so much of the last block is past the end, where all threads read one record.
static double idle_share(Records records) {
    return 1024.0 / records.count;
}

// Threads whose words lie in one bank take turns, in L1 as in shared memory. Stores and misses add
// a few wavefronts.
static void expect_wavefronts(MbCase *c, Records records) {
    unsigned turns = mb_variant(c) == LAYOUT_COLUMNS ? 1 : shared_factor(records.pitch, BANKS);
    if (mb_variant(c) == LAYOUT_STAGED) {
        unsigned vectors = (records.used + 3) / 4;
        mb_expect_between(
            c, "wavefronts per 16-byte read of shared memory",
            mb_counter(c, "shared_wavefronts") * MB_WARP_THREADS / records.count / vectors, 1, 4.5);
    } else {
        bool is_regular = turns == records.pitch || turns == BANKS || turns == 1;
        mb_expect_between(c, "L1 wavefronts per load",
                          mb_counter(c, WAVEFRONTS) / mb_counter(c, "load_requests"),
                          turns * (1 - idle_share(records)), (is_regular ? turns : BANKS) + 5);
    }
}

static void expect(MbCase *c) {
    Records records = records_of(c);
    // What explains a row comes first.
    if (records.used < mb_axis(c, FIELDS)) {
        expect_dram_traffic(c, records);
        expect_wavefronts(c, records);
    } else {
        expect_wavefronts(c, records);
        expect_dram_traffic(c, records);
    }
    bool loads_vectors = mb_variant(c) == LAYOUT_ALIGNED || mb_variant(c) == LAYOUT_STAGED;
    unsigned loads = loads_vectors ? (records.used + 3) / 4 : records.used;
    mb_expect_near(c, "loads per record",
                   mb_counter(c, "load_requests") * MB_WARP_THREADS / records.count, loads,
                   0.01 + idle_share(records));
}

static const MbAxis axes[] = {
    [FIELDS] = {"fields", "4,8,16,32,64", "4-byte fields per record", "fields", .quick = "32",
                .choices = "4,8,16,24,32,64"},
    [USED] = {"used", "all,one", "fields that are read", .quick = "all,one",
              .categories = "all,quarter,one"},
    [SPAN] = {"span", "512Mi", "size of the records and their results", MB_BYTES, .min = 2 * MB_MIB,
              .max = 8 * MB_GIB, .multiple_of = 4},
};

static const MbVariant variants[] = {
    [LAYOUT_RECORDS] = {"records", "an array of structures, with one load per field"},
    [LAYOUT_ALIGNED] = {"records-aligned", "an array of structures, with 16-byte loads"},
    [LAYOUT_STAGED] = {"records-staged", "an array of structures, read through shared memory"},
    [LAYOUT_COLUMNS] = {"columns", "a structure of arrays"},
};

static const char analysis[] =
    "duel columns records margin 5% where used=one\n"
    "  better,mixed: Use a structure of arrays if kernels read few fields: it is up to {most_gain} "
    "times as fast.\n"
    "  tie,worse: Even if only one field is read, a structure of arrays gains nothing.\n"
    "else ranking margin 5%\n"
    "and duel records-staged columns margin 5% where used=all\n"
    "  tie,better,mixed: For whole records, staging in shared memory does as well.\n"
    "  worse: For whole records, it gains up to {most_loss} times.\n"
    "detail duel columns records margin 5% where used=all\n"
    "  better,mixed: Whole records that are not staged are slower {ahead}, by up to {most_gain} "
    "times.\n"
    "advice duel columns records-staged margin 5%\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "global/layout",
    .question = "Should records be an array of structures, or a structure of arrays?",
    .advice = "Always use a structure of arrays.",
    .revision = 2,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "the fields used and the results",
    .counters = "shared_wavefronts," WAVEFRONTS,
    .axes = MB_LIST(axes),
    .extra_points = "fields=24 used=all; fields=32 used=quarter",
    .awkward_points = "fields=4,24,64 used=all,quarter span=3000004; fields=8 span=3000004",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(State),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
