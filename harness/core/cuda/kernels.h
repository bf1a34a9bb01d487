// The harness's own kernels. They are queued on the default stream.
#pragma once

#include "harness/core/survey.h"

#ifdef __cplusplus
extern "C" {
#endif

// In pinned host memory, so that both sides see it while a kernel runs.
typedef struct {
    volatile uint32_t gate_is_open;
    volatile uint32_t gate_timed_out;
    volatile uint64_t probe_cycles, probe_cycles_ns, probe_lost_ns, probe_ns;
} Mailbox;

// Holds the stream until the gate is opened, or for 10 ms.
void queue_gate(Mailbox *mailbox);
void queue_probe(Mailbox *mailbox);

// Reads `scratch`. That leaves L2 full of clean lines, which cost nothing to evict.
void queue_l2_flush(void *scratch, size_t bytes);

// Gives the lines that L2 holds of this memory the normal eviction priority.
void queue_normal_priority(void *memory, size_t bytes);

Tally survey_in_stream(const Survey *survey, MbStream stream);

// The compute capability that the code for the current GPU was written for, or 0 if there is none.
int compiled_sm_version(void);

#ifdef __cplusplus
}
#endif
