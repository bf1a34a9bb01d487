// The program's built-in files, and folders for its output.
#pragma once

#include "harness/support/text.h"

#include <string.h>

// Files that embed.py has built into the program, so that it works from any folder.

typedef struct {
    const char *name; // without its folder, or else under recorded/ or kernels/
    const char *text;
} Asset;

extern const Asset assets[]; // ends with an entry that has no name

// NULL if there is none of that name.
static inline const char *find_asset(const char *name) {
    const Asset *asset = assets;
    while (asset->name && strcmp(asset->name, name) != 0) {
        asset++;
    }
    return asset->text;
}

// Folders for output.

// Makes those that `path` lies in, and `path` too if it ends in a slash. Each is tried, and the
// problem names the first that could not be made.
bool make_folders_of(const char *path, Problem *problem);
