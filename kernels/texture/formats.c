#include "kernels/texture/formats.h"

#include <math.h>
#include <stdlib.h>

enum { TEXEL, CHANNELS, LANES, COMPRESSION };

// Each FetchKind from an array, and then the first two from pitched memory.
enum { PITCHED = FETCH_GATHER + 1 };

static void set_up_point(MbCase *c) {
    TexelFormat *format = mb_state(c);
    format->channels = (unsigned)mb_axis(c, CHANNELS);
    size_t channel_bytes = mb_axis(c, TEXEL) / format->channels;
    format->type = mb_axis(c, COMPRESSION) ? CHANNEL_BC5
                   : channel_bytes == 4    ? CHANNEL_F32
                   : channel_bytes == 2    ? CHANNEL_F16
                                           : CHANNEL_U8;
    if (texel_bytes(*format) != mb_axis(c, TEXEL) ||
        (format->type == CHANNEL_BC5 && format->channels != 2)) {
        mb_omit(c, "a channel has 1, 2 or 4 bytes, and BC5 has two channels in 1 byte");
    }
}

static void set_up_case(MbCase *c) {
    Fetches *fetches = mb_case_state(c);
    TexelFormat format = *(const TexelFormat *)mb_state(c);
    FetchKind kind = (FetchKind)(mb_variant(c) % PITCHED);
    bool is_pitched = mb_variant(c) >= PITCHED, is_3d = kind == FETCH_TRILINEAR;
    if (format.type == CHANNEL_BC5 && (is_pitched || kind > FETCH_BILINEAR)) {
        mb_omit(c, "BC5 is measured only in a plain 2D array");
        return;
    }
    *fetches = (Fetches){
        .format = format,
        .size = is_3d ? (uint3){16, 16, 8} : (uint3){64, 32, 1},
        .kind = kind,
        .is_scattered = mb_axis(c, LANES),
        .blocks = mb_device(c)->sm_count,
        .laps = mb_axis(c, LANES) ? 8 : 24,
        .seed = mb_seed(c),
    };
    size_t threads = (size_t)fetches->blocks * FETCH_THREADS;
    size_t row_bytes = fetches->size.x * texel_bytes(format);
    void *rows = mb_allocate(c, row_bytes * fetches->size.y * fetches->size.z);
    fetches->cycles = mb_allocate(c, fetches->blocks * sizeof(unsigned));
    fetches->sums = mb_allocate_output(c, threads * sizeof(float));
    mb_set_work(c, (double)threads * fetches->laps * FETCHES_PER_LAP);
    if (!mb_fits(c)) {
        return;
    }
    fill_texels(*fetches, rows);
    struct cudaExtent extent = {fetches->size.x, fetches->size.y, is_3d ? fetches->size.z : 0};
    enum cudaTextureFilterMode filter =
        kind == FETCH_BILINEAR || is_3d ? cudaFilterModeLinear : cudaFilterModePoint;
    if (is_pitched) {
        fetches->texture = texture_of_rows(c, rows, row_bytes, format, extent, filter);
        return;
    }
    Array array =
        allocate_array(c, format, extent, kind == FETCH_GATHER ? cudaArrayTextureGather : 0);
    fetches->texture = texture_of_array(c, array, filter);
    if (array.handle) {
        copy_to_array(array, rows, row_bytes * (format.type == CHANNEL_BC5 ? 4 : 1),
                      cudaStreamPerThread);
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_fetches(*(const Fetches *)mb_case_state(c), stream);
}

static void record_rate_per_cycle(MbCase *c, const Fetches *fetches) {
    unsigned *cycles = calloc(fetches->blocks, sizeof *cycles);
    if (!cycles) {
        return;
    }
    cudaMemcpy(cycles, fetches->cycles, fetches->blocks * sizeof *cycles, cudaMemcpyDeviceToHost);
    double all_cycles = 0;
    for (unsigned i = 0; i < fetches->blocks; i++) {
        all_cycles += cycles[i];
    }
    free(cycles);
    mb_set_figure(c, "per_cycle", round(mb_work(c) / all_cycles * 100) / 100);
}

// A sum has four values of each fetch, whose errors are independent.
static void verify(MbCase *c) {
    const Fetches *fetches = mb_case_state(c);
    double allowed = fetches->kind == FETCH_TRILINEAR  ? MOST_TRILINEAR_ERROR
                     : fetches->kind == FETCH_BILINEAR ? MOST_BILINEAR_ERROR
                                                       : 1e-4;
    double lap_error = largest_lap_error(*fetches);
    if (!(lap_error <= allowed * sqrt(4 * FETCHES_PER_LAP))) {
        mb_fail(c, "wrong answer: a thread's sum is off by %g in each lap", lap_error);
    }
    mb_require_error_within(c, largest_fetch_error(*fetches), allowed);
    record_rate_per_cycle(c, fetches);
}

// Each four lanes look up at least one sector.
static void expect(MbCase *c) {
    mb_expect_at_least(c, "texture sectors per warp",
                       mb_counter(c, "texture_sectors") / mb_work(c) * MB_WARP_THREADS, 7.9);
    mb_expect_at_least(c, "L1 hit rate", mb_counter(c, "l1_hit_pct"), 98);
}

static const MbAxis axes[] = {
    [TEXEL] = {"texel", "1,2,4,8,16", "texel size", MB_BYTES, .quick = "8,16",
               .choices = "1,2,4,8,16"},
    [CHANNELS] = {"channels", "1,2,4", .quick = "4", .choices = "1,2,4"},
    [LANES] = {"lanes", "coherent", .categories = "coherent,scattered"},
    [COMPRESSION] = {"compression", "none", .categories = "none,bc5", .omit_default = true},
};

static const MbVariant variants[] = {
    {"point", "tex2D on a CUDA array, with no filter"},
    {"bilinear", "tex2D with its filter"},
    {"trilinear", "tex3D with its filter"},
    {"gather", "tex2Dgather: one channel of four texels"},
    {"point-pitched", "tex2D on pitched memory, with no filter", .versus = "point"},
    {"bilinear-pitched", "tex2D on pitched memory, with its filter", .versus = "bilinear"},
};

static const char analysis[] =
    "duel bilinear point margin 5% where texel=..8 lanes=coherent\n"
    "  tie,better: Pack up to 8 bytes into a texel: for neighbouring reads, bilinear filtering is "
    "then free, at {a:per_cycle} fetches per cycle per SM.\n"
    "  worse,mixed: Even for texels of up to 8 bytes, bilinear filtering is up to {most_loss} "
    "times slower than none.\n"
    "else ranking\n"
    "and duel trilinear bilinear margin 5% where texel=..8 lanes=coherent\n"
    "  worse,mixed: Trilinear costs up to {most_loss} times.\n"
    "  tie,better: Trilinear costs no more.\n"
    "detail duel bilinear gather margin 5% where texel=4 channels=1 lanes=coherent\n"
    "  better,tie,worse: The filter errs by up to {a:max_error}. Exact gathers of floats run at "
    "{b:per_cycle} per cycle.\n"
    "advice cost bilinear margin 10% where lanes=coherent\n"
    "  costs: no-longer\n"
    "  flat: holds\n"
    "map values point where texel=4 channels=1 lanes=coherent as texture.point_rate\n"
    "map values bilinear where texel=4 channels=1 lanes=coherent as texture.bilinear_rate\n"
    "map values trilinear where texel=4 channels=1 lanes=coherent as texture.trilinear_rate\n"
    "map values gather where texel=4 channels=1 lanes=coherent as texture.gather_rate\n"
    "map values bilinear where texel=8 channels=4 lanes=coherent as texture.bilinear_half4_rate\n"
    "map values bilinear where texel=16 lanes=coherent as texture.bilinear_float4_rate\n"
    "map values bilinear where texel=4 channels=1 lanes=scattered as "
    "texture.bilinear_scattered_rate";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "texture/formats",
    .question = "Which texel formats and filters are free?",
    .advice = "A fetch costs the same, whatever its format and filter.",
    .quantity = MB_RATE,
    .work_name = "fetches",
    .is_timed_as_graph = true,
    .figures = "per_cycle",
    .counters = "texture_sectors",
    .axes = MB_LIST(axes),
    .extra_points = "texel=1,2,4 channels=1 lanes=scattered; texel=8,16 lanes=scattered; texel=1 "
                    "channels=2 compression=bc5",
    .awkward_points = "texel=1,2,4 channels=1,2,4 lanes=scattered; texel=1 channels=2 "
                      "lanes=scattered compression=bc5",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "bars point bilinear trilinear gather where compression=none",
    .state_bytes = sizeof(TexelFormat),
    .case_state_bytes = sizeof(Fetches),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
