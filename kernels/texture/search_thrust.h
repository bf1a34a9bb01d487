#pragma once

#include "kernels/texture/search.h"

KERNEL_API void launch_thrust_search(const Search *search);
