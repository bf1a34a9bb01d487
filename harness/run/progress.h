// Progress on standard error: one line that is rewritten on a terminal, else a line an experiment.
#pragma once

#include <stddef.h>

typedef struct {
    double began;
    const char *experiment;
    size_t done;
    int shown_width;
} Progress;

Progress progress_begin(void);
void progress_show(Progress *progress, const char *experiment, size_t done, size_t total);

// Makes way for other output.
void progress_clear(Progress *progress);
