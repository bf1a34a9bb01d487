// The sizes of a volume's layouts, and the rays that cross it.
#include "kernels/texture/volume.h"

static unsigned voxel_bytes(Volume volume) {
    return texel_bytes((TexelFormat){volume.type, 1});
}

Volume lay_out_volume(VolumeLayout layout, ChannelType type, unsigned width) {
    Volume volume = {layout, type, width, .row_stride = width, .slice_stride = width * width};
    if (layout == IN_PADDED_ROWS || layout == IN_COLUMNS) {
        // With an odd number of sectors in a row, and of rows in a slice, neighbours spread over
        // the banks of L1.
        unsigned per_sector = MB_SECTOR_BYTES / voxel_bytes(volume);
        volume.row_stride = ((width + per_sector - 1) / per_sector | 1) * per_sector;
        volume.slice_stride = volume.row_stride * (width | 1);
    } else if (layout == IN_BRICKS) {
        unsigned bricks = (width + BRICK_SIDE - 1) / BRICK_SIDE | 1;
        volume.row_stride = bricks * BRICK_VOXELS;
        volume.slice_stride = bricks * volume.row_stride;
    }
    return volume;
}

size_t volume_bytes(Volume volume) {
    unsigned last = volume.width - 1;
    return ((size_t)voxel_index(volume, last, last, last) + 1) * voxel_bytes(volume) *
           (volume.layout == IN_CELLS ? CELL_CORNERS : 1);
}

// About one sample per voxel, in whole warps unless there are few.
static unsigned samples_along(double length) {
    return length < 2 * MB_WARP_THREADS
               ? (unsigned)length + 2
               : (unsigned)lround(length / MB_WARP_THREADS) * MB_WARP_THREADS;
}

static float3 scaled(double3 direction, double length) {
    return (float3){(float)(direction.x * length), (float)(direction.y * length),
                    (float)(direction.z * length)};
}

// The unit vectors across the rays, down them and along them, and the size of the largest box with
// those edges that the volume holds.
typedef struct {
    double3 across, down, along;
    double length, height; // the box is as wide as it is long
} Frame;

// Turned about the volume's diagonal, so that no edge lies in a slice.
static Frame oblique_frame(double degrees, double side) {
    double cosine = cos(degrees * M_PI / 180), sine = sin(degrees * M_PI / 180);
    double own = (1 + 2 * cosine) / 3, next = (1 - cosine) / 3 + sine / sqrt(3),
           last = (1 - cosine) / 3 - sine / sqrt(3);
    double length = side / (fabs(own) + fabs(next) + fabs(last));
    return (Frame){{own, next, last}, {last, own, next}, {next, last, own}, length, length};
}

// A scanner turns about z. This is its view at 45 degrees.
static Frame scanner_frame(double side) {
    return (Frame){
        {M_SQRT1_2, -M_SQRT1_2, 0}, {0, 0, 1}, {M_SQRT1_2, M_SQRT1_2, 0}, side * M_SQRT1_2, side};
}

Rays plan_rays(VolumePattern pattern, unsigned width, unsigned steps_per_voxel, uint32_t seed) {
    const double fewest_samples = 32e6, source_distance = 2.0 * width;
    double side = 0.999 * (width - 1);
    Rays rays = {pattern, .steps = 16, .segments = 1, .laps = 1, .side = (float)side, .seed = seed};
    if (pattern == RANDOM_POINTS) {
        rays.columns = rays.rows = width < 64 ? width : 512;
        return rays;
    }
    Frame frame = pattern == CT_RAYS ? scanner_frame(side)
                                     : oblique_frame(pattern == ROTATION ? 20 : 40, side);
    // A cone fills the far face of the box, and this share of the near one.
    double near = pattern == CT_RAYS
                      ? (source_distance - frame.length / 2) / (source_distance + frame.length / 2)
                      : 1;
    rays.columns = samples_along(frame.length * (near + 1) / 2);
    rays.rows = samples_along(frame.height * (near + 1) / 2);
    rays.steps = (samples_along(frame.length) + 15) / 16 * 16 * steps_per_voxel;
    rays.segments = (rays.steps + SEGMENT_STEPS - 1) / SEGMENT_STEPS;
    double steps = rays.steps - 1;
    rays.across = scaled(frame.across, near * frame.length / (rays.columns - 1));
    rays.down = scaled(frame.down, near * frame.height / (rays.rows - 1));
    rays.step = scaled(frame.along, frame.length / steps);
    rays.spread = (float)((1 / near - 1) / steps);
    float middle = 0.5F * (float)width;
    rays.origin = moved((float3){middle, middle, middle}, (float)(-steps / 2), rays.step);
    double laps = ceil(fewest_samples / (double)count_samples(rays));
    rays.laps = (unsigned)fmin(laps, 64);
    return rays;
}
