// Folders for output.
#pragma once

#include "harness/support/problem.h"

// Makes those that `path` lies in, and `path` too if it ends in a slash. Each is tried, and the
// problem names the first that could not be made.
bool make_folders_of(const char *path, Problem *problem);
