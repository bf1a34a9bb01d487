// A GPU, profiler and monitor that exist only in the tests, steered by environment variables.
//
// All that happens to them is an event, such as "timed global/copy wide 1048576". FAKE_TRACE names
// a file that lists the events. These variables are globs, and act on the events that they match:
//
//   FAKE_REFUSAL   a call is refused          FAKE_CRASH   the process dies
//   FAKE_FAULT     the context is lost        FAKE_HANG    the process never goes on
//
// With FAKE_CARD, only the card of that index is faulty, and no glob acts on the others.
// Each of the fake's files names the further variables that it reads.
#pragma once

#include "harness/core/device.h"

enum { PEAK_CLOCK_MHZ = 2000 };

typedef struct {
    int card; // the one that is open
    GpuStatus status;
    bool is_timing, is_counting;
    bool is_unjoined;              // a launch has left work on another stream
    bool runs_ahead;               // or has done work there, without waiting for its own
    bool has_waited;               // a launch has waited for the GPU
    bool is_cold;                  // L2 has been flushed, and no launch has said that it ran since
    double elapsed_us;             // since the timer was started. No real time passes
    double l2_sectors, dram_bytes; // of the last launch
    double load_sectors, load_requests;
    char event[4096];
} Fake;

extern Fake fake;

void fake_event(const char *format, ...) PRINTF_LIKE(1);

GpuStatus fake_take_error(Problem *problem); // a lost GPU stays lost

bool fake_is_faulty(void); // the card that is open

// Whether the glob in `variable` matches the latest event.
bool fake_strikes(const char *variable);

double fake_number(const char *variable, double otherwise);
double fake_fault(const char *variable, double otherwise); // the same, on a faulty card only

// A launch at this rate, which takes FAKE_SLOWDOWN times as long if FAKE_SLOW strikes.
MbKernel fake_move(double bytes, double gbs);
