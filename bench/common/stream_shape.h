// Finds how a stream kernel is best launched on this GPU.
#pragma once

#include "harness/measure/experiment.h"
#include "kernels/global/stream.h"

// Tries several values of `shape`, which `launch` must read, and leaves the fastest. Data that is
// not far larger than L2 keeps the usual shape: its launches are too short to tell apart.
void choose_stream_shape(Case *trial, StreamShape *shape, Kernel (*launch)(Case *trial));
