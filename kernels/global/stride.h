#pragma once

#include "kernels/common/api.h"

// Adds up words[0], words[stride], and so on: `count` of them.
KERNEL_API Kernel launch_strided_read(const uint32_t *words, size_t count, unsigned stride,
                                      uint32_t *checksum);
