#include "kernels/global/pitch.h"

enum { LINEAR, PITCHED, LINEAR_TUNED, PITCHED_TUNED, LINEAR_LOADS, LINEAR_STORES };
enum { WIDTH, ACCESS, ELEMENTS };

// The same arrays with packed and with pitched rows.
typedef struct {
    Grid2d packed, pitched;
} State;

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    Grid2d *packed = &state->packed, *pitched = &state->pitched;
    unsigned width = (unsigned)mb_axis(c, WIDTH), height = (unsigned)(mb_axis(c, ELEMENTS) / width);
    size_t row_bytes = width * sizeof(uint32_t);
    *packed = *pitched =
        (Grid2d){(PitchAccess)mb_axis(c, ACCESS), NULL, NULL, width, height, row_bytes, row_bytes};
    packed->in = mb_allocate_words(c, row_bytes * height, mb_seed(c));
    packed->out = mb_allocate(c, row_bytes * height);
    uint32_t *rows = mb_allocate_pitched(c, row_bytes, height, &pitched->in_pitch_bytes);
    pitched->in = rows;
    pitched->out = mb_allocate_pitched(c, row_bytes, height, &pitched->out_pitch_bytes);
    if (mb_fits(c)) {
        mb_fill_rows(rows, width, height, pitched->in_pitch_bytes, mb_seed(c));
    }
    // Each word is read once and written once. Padding is not traffic.
    mb_set_footprint(c, 2 * row_bytes * height);
    mb_set_work(c, (double)mb_footprint(c));
}

static void set_up_case(MbCase *c) {
    const State *state = mb_state(c);
    int variant = mb_variant(c);
    bool is_linear = variant == LINEAR || variant == LINEAR_TUNED;
    const Grid2d *to = is_linear || variant == LINEAR_STORES ? &state->packed : &state->pitched;
    Grid2d *grid = mb_case_state(c);
    *grid = is_linear || variant == LINEAR_LOADS ? state->packed : state->pitched;
    grid->out = to->out;
    grid->out_pitch_bytes = to->out_pitch_bytes;
    mb_set_output(c, grid->out, grid->out_pitch_bytes * grid->height);
    if (variant == LINEAR_TUNED || variant == PITCHED_TUNED) {
        mb_set_shapes(c, "threads=128,256,512 words=2,4,8,16 aligns=%s",
                      grid->access == ACCESS_COPY ? "0,1" : "0");
    } else {
        mb_set_shapes(c, "threads=128 words=%d aligns=0", grid->access == ACCESS_COLUMN ? 16 : 8);
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    PitchShape shape = {mb_shape(c, "threads"), mb_shape(c, "words"), mb_shape(c, "aligns")};
    return launch_pitch(*(const Grid2d *)mb_case_state(c), shape, stream);
}

static void verify(MbCase *c) {
    mb_require_no_mismatch(c, check_pitch(*(const Grid2d *)mb_case_state(c), mb_seed(c)));
}

// Each warp stores up to 128 bytes of a row. After 32 rows their offsets within a line repeat.
static double sectors_per_store(const Grid2d *grid, bool aligns) {
    const size_t warp_bytes = MB_WARP_THREADS * sizeof(uint32_t);
    size_t sectors = 0, requests = 0;
    for (size_t y = 0; y < MB_WARP_THREADS; y++) {
        size_t first = y * grid->out_pitch_bytes, row_end = first + grid->width * sizeof(uint32_t);
        for (size_t end = 0; first < row_end; first = end, requests++) {
            end = first + warp_bytes - (aligns ? first % warp_bytes : 0);
            end = end < row_end ? end : row_end;
            sectors += (end - 1) / MB_SECTOR_BYTES - first / MB_SECTOR_BYTES + 1;
        }
    }
    return (double)sectors / (double)requests;
}

static void expect(MbCase *c) {
    mb_expect_near(c, "sectors per store",
                   mb_counter(c, "store_sectors") / mb_counter(c, "store_requests"),
                   sectors_per_store(mb_case_state(c), mb_shape(c, "aligns")), 0.02);
}

static const MbAxis axes[] = {
    [WIDTH] = {"width", "1000,1001,8191,8192", .quick = "8191", .min = 16, .max = 64 * MB_KIB},
    [ACCESS] = {"access", .quick = "copy,column", .categories = "copy,column,stencil"},
    [ELEMENTS] = {"elements", "64Mi", .min = 4 * MB_MIB, .max = 16 * MB_GIB},
};

static const MbVariant variants[] = {
    [LINEAR] = {"linear", "packed rows, with 8 or 16 words in flight per thread"},
    [PITCHED] = {"pitched", "the same kernel on rows padded by cudaMallocPitch"},
    [LINEAR_TUNED] = {"linear-tuned", "packed rows, in their best launch shape"},
    [PITCHED_TUNED] = {"pitched-tuned", "padded rows, in their best launch shape",
                       .versus = "linear-tuned"},
    [LINEAR_LOADS] = {"linear-loads", "as linear, but only the input is packed",
                      .role = MB_REFERENCE},
    [LINEAR_STORES] = {"linear-stores", "as linear, but only the output is packed",
                       .role = MB_REFERENCE},
};

static const char analysis[] =
    "duel pitched-tuned linear-tuned margin 5% where access=copy\n"
    "  tie,worse: A row copy that aligns its stores needs no pitch.\n"
    "  better,mixed: Pitch the rows: even a tuned row copy gains up to {most_gain} times.\n"
    "and duel pitched linear margin 5%\n"
    "  better,mixed: Pitch for kernels whose stores would be misaligned: they gain up to "
    "{most_gain} times.\n"
    "  tie,worse: Untuned kernels gain nothing from it.\n"
    "detail duel pitched-tuned linear-tuned margin 5% where access=column,stencil\n"
    "  better,mixed: Kernels that walk down columns cannot align their stores, and gain up to "
    "{most_gain} times even when tuned.\n"
    "  tie,worse: Tuned kernels that walk down columns gain nothing.\n"
    "headline duel pitched-tuned linear-tuned margin 5% where access=copy\n"
    "  better,mixed: holds\n"
    "  tie,worse: no-longer\n"
    "headline duel pitched linear margin 5%\n"
    "  better,mixed: holds\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "global/pitch",
    .question = "Does a 2D array need cudaMallocPitch?",
    .advice = "Always allocate 2D arrays with cudaMallocPitch.",
    .revision = 2,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes read plus written, without padding",
    .counters = "store_requests,store_sectors",
    .axes = MB_LIST(axes),
    .awkward_points = "width=33,1024,1025 access=copy,column,stencil elements=4Mi",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "bars linear pitched linear-tuned pitched-tuned",
    .state_bytes = sizeof(State),
    .case_state_bytes = sizeof(Grid2d),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
