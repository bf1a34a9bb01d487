// What the C side and the kernels have in common. Launchers queue work on the default stream, and
// return the kernel that they launched.
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define KERNEL_API extern "C"
#define BOTH_SIDES static inline __host__ __device__
#else
#define KERNEL_API
#define BOTH_SIDES static inline
#endif

typedef const void *Kernel;

// What a check of an output found.
typedef struct {
    size_t checked;
    size_t wrong;
    size_t first_wrong;
} Mismatches;

// A kernel that only reads adds its words up in these slots, one a sector so that the atomics
// spread over L2. The slots start out poisoned.
enum { CHECKSUM_SLOTS = 1024, CHECKSUM_SLOT_WORDS = 8 };
