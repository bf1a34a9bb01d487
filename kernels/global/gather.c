#include "kernels/global/gather.h"

enum { WORDS, WORDS_TUNED, VECTORS, THRUST };
enum { ROW, ACCESS, SPAN };
enum { GATHER, SCATTER };

// Enough for a launch to take some hundreds of microseconds, at any width.
enum { MOST_ROWS = 4 << 20, MOST_PACKED_BYTES = 512 << 20 };
enum { LARGEST_DRAM_FETCH_BYTES = 64 };

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

// No row is taken twice, so L2 cannot serve one that an earlier index brought in.
static void set_up_point(MbCase *c) {
    RowCopy *copy = mb_state(c);
    size_t row_bytes = mb_axis(c, ROW), table_rows = mb_axis(c, SPAN) / row_bytes;
    size_t rows = smaller(table_rows / 2, smaller(MOST_ROWS, MOST_PACKED_BYTES / row_bytes));
    size_t table_bytes = table_rows * row_bytes, packed_bytes = rows * row_bytes;
    uint32_t *indices = mb_allocate(c, rows * sizeof *indices);
    *copy = (RowCopy){.indices = indices,
                      .table_rows = (uint32_t)table_rows,
                      .packed_rows = (uint32_t)rows,
                      .row_bytes = (uint32_t)row_bytes,
                      .scatters = mb_axis(c, ACCESS) == SCATTER};
    if (copy->scatters) {
        copy->packed = mb_allocate_words(c, packed_bytes, mb_seed(c));
        copy->table = mb_allocate_output(c, table_bytes);
    } else {
        copy->table = mb_allocate_words(c, table_bytes, mb_seed(c));
        copy->packed = mb_allocate_output(c, packed_bytes);
    }
    if (mb_fits(c)) {
        draw_rows(indices, copy->packed_rows, copy->table_rows, mb_seed(c));
    }
    mb_set_work(c, 2 * (double)packed_bytes);
    mb_set_footprint(c, table_bytes + packed_bytes);
}

static unsigned piece_bytes(const MbCase *c) {
    return mb_variant(c) == WORDS || mb_variant(c) == WORDS_TUNED ? 4 : 16;
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const RowCopy *copy = mb_state(c);
    if (mb_variant(c) == THRUST) {
        launch_thrust_row_copy(*copy, stream);
        return NULL;
    }
    RowCopyShape shape = {piece_bytes(c), mb_shape(c, "pieces"), mb_shape(c, "threads")};
    return launch_row_copy(*copy, shape, stream);
}

static void verify(MbCase *c) {
    mb_require_no_mismatch(c, check_row_copy(*(const RowCopy *)mb_state(c), mb_seed(c)));
}

// The mean DRAM traffic per row, if the table is read and written in aligned units. A unit that a
// scatter fills only in part may be read first, and with ECC it must be.
static double traffic_bytes(const RowCopy *copy, unsigned unit_bytes, bool merges) {
    unsigned either = copy->row_bytes | unit_bytes, alignment = either & -either;
    unsigned touched = copy->row_bytes + unit_bytes - alignment;
    unsigned merged = copy->scatters && merges ? 2 * (unit_bytes - alignment) : 0;
    return (double)(sizeof *copy->indices + copy->row_bytes + touched + merged);
}

static void expect(MbCase *c) {
    const RowCopy *copy = mb_state(c);
    if (mb_is_far_beyond_l2(mb_device(c), mb_footprint(c))) {
        double least =
            traffic_bytes(copy, MB_SECTOR_BYTES, mb_device(c)->has_ecc) * copy->packed_rows;
        double most =
            traffic_bytes(copy, copy->scatters ? MB_SECTOR_BYTES : LARGEST_DRAM_FETCH_BYTES, true) *
            copy->packed_rows;
        double kept = (double)mb_device(c)->l2_bytes;
        mb_expect_between(c, "DRAM traffic divided by the declared bytes",
                          (mb_counter(c, "dram_read_bytes") + mb_counter(c, "dram_write_bytes")) /
                              mb_work(c),
                          (0.97 * least - kept) / mb_work(c),
                          mb_most_dram_bytes(c, 1.03 * most + kept, MB_SCATTERED) / mb_work(c));
    }
    mb_expect_near(c, "bytes per store", mb_work(c) / 2 / mb_counter(c, "store_requests"),
                   MB_WARP_THREADS * piece_bytes(c), 0.02);
}

static const MbAxis axes[] = {
    [ROW] = {"row", "16,32,64,128,256,4Ki", "width of a row", MB_BYTES, .quick = "32,128,4Ki",
             .min = 16, .max = MB_MIB, .multiple_of = 16},
    [ACCESS] = {"access", .categories = "gather,scatter"},
    [SPAN] = {"span", "1Gi", "size of the table", MB_BYTES, .min = 2 * MB_MIB, .max = 32 * MB_GIB},
};

static const MbVariant variants[] = {
    [WORDS] = {"words", "one 4-byte access per thread", "threads=256 pieces=1"},
    [WORDS_TUNED] = {"words-tuned", "several 4-byte accesses per thread", "threads=256 pieces=8,4"},
    [VECTORS] = {"vectors", "16-byte accesses", "threads=256 pieces=2,1", .versus = "thrust"},
    [THRUST] = {"thrust", "thrust::gather or thrust::scatter, on 16-byte elements"},
};

static const char analysis[] =
    "knee vectors margin 10% where access=gather\n"
    "  found: Gather rows of {a:x} or more: they give {a:value} GB/s, within 10% of the best.\n"
    "  flat: Even rows of {a:x} are gathered at nearly the best rate: {a:value} GB/s.\n"
    "  rising: Gather the widest rows that you can: the rate still rises at {a:x}, where it is "
    "{a:value} GB/s.\n"
    "else values where access=gather\n"
    "and knee vectors margin 10% where access=scatter\n"
    "  found: A scatter needs {a:x}.\n"
    "  flat: A scatter needs no more than {a:x}.\n"
    "  rising: A scatter still gains at {a:x}.\n"
    "else values where access=scatter\n"
    "detail cost vectors margin 10% where access=gather span=1Gi..\n"
    "  costs: Gathering rows of {a:x} is {ratio} times slower than the best[, and DRAM moves "
    "{a:why} times their bytes].\n"
    "advice knee vectors margin 10% where access=gather\n"
    "  found: depends\n"
    "  flat: no-longer\n"
    "  rising: holds";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "global/gather",
    .question = "How wide must a randomly placed row be for full bandwidth?",
    .advice = "Random access wastes most of the bandwidth.",
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "rows read plus written",
    .counters = "store_requests",
    .axes = MB_LIST(axes),
    .awkward_points = "row=16,48,4112 access=gather,scatter span=3000001",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(RowCopy),
    .set_up_point = set_up_point,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
