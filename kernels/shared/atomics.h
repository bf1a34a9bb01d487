#pragma once

#include "kernels/common/additions.h"

// Each block adds to a table of its own in shared memory, and then writes that to `tables`. It
// takes the types up to SUM_BF16: shared memory has no atomics for float vectors. For ADD_COMBINED,
// `ballots` is 5, 8, 11 or 12, and at least the bits of an address, or else 0 for __match_any_sync.
MB_EXTERN_C MbKernel launch_shared_additions(Additions additions, unsigned ballots, void *tables,
                                             cudaStream_t stream);
