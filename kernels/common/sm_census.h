// PTX does not promise that %smid runs from 0 without gaps. So experiments number the SMs in the
// order of their identifiers, and ask here which identifier a number has.
#pragma once

#include <membench/experiment.h>

enum { MOST_SM_IDS = 1024 };

typedef struct {
    bool has_id[MOST_SM_IDS];
} SmCensus;

// Taken once per process.
MB_EXTERN_C const SmCensus *sm_census(void);

// MOST_SM_IDS, which no SM has, if too few were seen.
static inline unsigned id_of_sm(const MbDevice *device, unsigned sm) {
    const bool *has_id = sm_census()->has_id;
    unsigned end = MOST_SM_IDS;
    while (end > 0 && !has_id[end - 1]) {
        end--;
    }
    if (end <= device->sm_count) {
        return sm; // a gap is then an SM that ran no block, and it keeps its number
    }
    for (unsigned id = 0; id < end; id++) {
        if (has_id[id] && sm-- == 0) {
            return id;
        }
    }
    return MOST_SM_IDS;
}
