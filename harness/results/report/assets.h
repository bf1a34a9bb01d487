// The files of plots/, built into the program by plots/embed.py.
#pragma once

typedef struct {
    const char *name; // without its folder
    const char *text;
} Asset;

extern const Asset assets[]; // ends with an entry that has no name
