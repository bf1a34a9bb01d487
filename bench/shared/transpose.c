#include "kernels/shared/transpose.h"
#include "bench/common/checks.h"
#include "bench/common/stream_shape.h"

enum { COPY = TRANSPOSE_SWIZZLED + 1 };

// The yardstick is the best copy there is, that of global/stream, which moves 16 bytes at a time.
static void set_up(Point *point) {
    Stream *stream = point->state;
    stream->bytes = (point->axis[0] * point->axis[0] * sizeof(uint32_t) + 15) / 16 * 16;
    stream->a = allocate_input(point, stream->bytes, point->seed);
    stream->out = point_allocate(point, stream->bytes);
}

static Kernel launch(Case *trial) {
    const Stream *stream = trial->state;
    return trial->variant == COPY ? launch_stream_copy(*stream)
                                  : launch_transpose((TransposeMethod)trial->variant, stream->out,
                                                     stream->a, (unsigned)trial->point->axis[0]);
}

static void describe(Case *trial) {
    Stream *stream = trial->state;
    trial->footprint_bytes = 2 * sizeof(uint32_t) * trial->point->axis[0] * trial->point->axis[0];
    trial->row->work = (double)trial->footprint_bytes;
    declare_output(trial, stream->out, stream->bytes);
    if (trial->variant == COPY) {
        choose_stream_shape(trial, &stream->shape, launch);
    }
}

static void verify(Case *trial) {
    const Stream *stream = trial->state;
    require_no_mismatch(
        trial,
        trial->variant == COPY
            ? compare_words(stream->out, stream->a, stream->bytes / sizeof(uint32_t))
            : check_transpose(stream->out, (unsigned)trial->point->axis[0], trial->point->seed));
}

// The wavefront counter also sees loads that had to wait for global data on its way into the same
// array, so a conflict-free tile shows a little over 1.
static void expect(Case *trial, const Row *counted) {
    double wavefronts = counted->shared_wavefronts / counted->shared_requests;
    if (trial->variant == TRANSPOSE_TILE) {
        expect_between(trial, "wavefronts a shared load", wavefronts,
                       trial->point->axis[0] % 64 ? 1 : 31, 34);
    } else if (trial->variant == TRANSPOSE_PADDED || trial->variant == TRANSPOSE_SWIZZLED) {
        expect_between(trial, "wavefronts a shared load", wavefronts, 0.99, 1.5);
    }
    if (trial->point->axis[0] % WARP_THREADS == 0) {
        double sectors = trial->variant == TRANSPOSE_NAIVE ? 32 : trial->variant == COPY ? 16 : 4;
        expect_near(trial, "sectors a store", counted->store_sectors / counted->store_requests,
                    sectors, 0.01);
    } else { // rows start inside sectors
        expect_at_least(trial, "sector bytes stored a byte",
                        counted->store_sectors * SECTOR_BYTES / (counted->work / 2), 1);
    }
}

const Experiment shared_transpose = {
    .name = "shared/transpose",
    .question = "Can a transpose through shared memory be as fast as a copy?",
    .revision = 2,
    .unit = UNIT_GB_PER_S,
    .work_name = "bytes",
    .is_timed_as_graph = true,
    .counters = "store_requests,store_sectors,shared_requests,shared_wavefronts,shared_conflicts",
    .axes = {{"width", "1Ki,2Ki,4Ki,8Ki,16Ki", .quick = "1Ki,8Ki", .min = 1, .max = 256 * KIB}},
    .awkward_points = "width=1,65,1001",
    .variants =
        {
            [TRANSPOSE_NAIVE] = {"naive", "scattered writes, with no tile"},
            [TRANSPOSE_TILE] = {"tile", "a tile in shared memory"},
            [TRANSPOSE_PADDED] = {"padded", "a tile with one word of padding a row",
                                  .versus = "tile"},
            [TRANSPOSE_SWIZZLED] = {"swizzled", "a tile with XOR-swizzled columns"},
            [COPY] = {"copy", "a plain copy", .role = ROLE_REFERENCE},
        },
    .state_bytes = sizeof(Stream),
    .set_up = set_up,
    .describe = describe,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
