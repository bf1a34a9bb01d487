#pragma once

#include "kernels/pattern/ptx.h"

// Compiles it for as long as the point lives. NULL if that fails the case.
MB_EXTERN_C void *load_kernel(MbCase *c, const char *ptx);
MB_EXTERN_C void launch_loaded(MbCase *c, void *kernel, unsigned blocks, unsigned threads,
                               unsigned shared_bytes, KernelArguments arguments, MbStream stream);

// Of whole numbers. Past the GPU's limit, it skips the case.
MB_EXTERN_C uint64_t make_texture(MbCase *c, const void *memory, size_t bytes,
                                  unsigned texel_bytes);

// The reference interprets the index, and so shares no code with the kernel that is checked.
// The pattern's expressions are on the GPU, and what is loaded holds mb_input_word(seed).

MB_EXTERN_C uint32_t sum_loads(Pattern pattern, uint32_t seed);

// Each element that is accessed holds the value of one of its accesses, and all others poison.
// `marks` has room for a bit for each element.
MB_EXTERN_C MbMismatches check_stores(Pattern pattern, uint32_t seed, const void *array,
                                      uint32_t *marks);

// By a sum in which each element has a random weight.
MB_EXTERN_C bool are_additions_right(Pattern pattern, uint32_t seed, const void *array);
