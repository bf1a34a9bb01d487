// The meter's own kernels.
#pragma once

#include "harness/core/survey.h"

enum { MOST_SURVEY_BLOCKS = 512 };

// In pinned host memory, so that both sides see it while a kernel runs.
typedef struct {
    volatile uint32_t gate_is_open;
    volatile uint32_t gate_timed_out;
    volatile uint64_t probe_cycles, probe_cycles_ns, probe_lost_ns, probe_ns;
    Tally tallies[MOST_SURVEY_BLOCKS];
    uint64_t fingerprints[MOST_SURVEY_BLOCKS];
} Mailbox;

// Holds the stream until the gate is opened, or for so long.
MB_EXTERN_C void queue_gate(Mailbox *mailbox, double seconds, MbStream stream);
MB_EXTERN_C void queue_probe(Mailbox *mailbox, MbStream stream);

// Reads `scratch`. That leaves L2 full of clean lines, which cost nothing to evict.
MB_EXTERN_C void queue_l2_flush(void *scratch, size_t bytes, MbStream stream);

// Gives the lines that L2 holds of this memory the normal eviction priority.
MB_EXTERN_C void queue_normal_priority(void *memory, size_t bytes, MbStream stream);

// Returns how many of the mailbox's tallies it will fill.
MB_EXTERN_C unsigned queue_survey(const Survey *survey, Mailbox *mailbox, MbStream stream);

// Adds to the mailbox's fingerprints.
MB_EXTERN_C void queue_fingerprint(const void *memory, size_t bytes, Mailbox *mailbox,
                                   MbStream stream);
MB_EXTERN_C void queue_numbers(void *memory, MbElement element, size_t count, MbStream stream);

// The compute capability that the code for the current GPU was written for, or 0 if there is none.
MB_EXTERN_C int compiled_sm_version(void);
