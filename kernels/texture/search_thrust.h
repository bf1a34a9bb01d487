#pragma once

#include "kernels/texture/search.h"

MB_EXTERN_C void launch_thrust_search(const Search *search, cudaStream_t stream);
