// Files that embed.py has built into the program, so that it works from any folder.
#pragma once

#include <string.h>

typedef struct {
    const char *name; // without its folder
    const char *text;
} Asset;

extern const Asset assets[]; // ends with an entry that has no name

// `name` must be among them.
static inline const char *find_asset(const char *name) {
    const Asset *asset = assets;
    while (strcmp(asset->name, name) != 0) {
        asset++;
    }
    return asset->text;
}
