// Why a GPU did not open. cuda/device_query.c implements this; the tests link a fake instead.
#pragma once

typedef enum {
    OPEN_REFUSED, // for a cause that says nothing of the card's health
    OPEN_TAKEN,   // another process holds the card, or its memory
    OPEN_BROKEN,  // the hardware has reported an error, or the new context was lost
} OpenFailure;

// Of the last gpu_open, if it returned false.
OpenFailure gpu_open_failure(void);
