#include "harness/measure/shared_state.h"

#include "harness/support/memory.h"

#include <stdio.h>
#include <sys/mman.h>

static size_t state_bytes(size_t case_count) {
    return sizeof(SharedState) + case_count * sizeof(Measurement);
}

SharedState *shared_state_create(size_t case_count) {
    SharedState *shared = allocate_shared(state_bytes(case_count));
    shared->case_count = case_count;
    shared->created = time(NULL);
    shared->status = row_blank();
    for (size_t i = 0; i < case_count; i++) {
        measurement_reset(&shared->measurements[i]);
    }
    return shared;
}

void shared_state_free(SharedState *shared) {
    munmap(shared, state_bytes(shared->case_count));
}

void shared_state_work_on(SharedState *shared, size_t first_case, size_t case_count) {
    shared->first_active = first_case;
    shared->active_count = case_count;
    shared->heartbeat++;
}

bool give_up_counters(SharedState *shared, const Settings *settings, const char *cause) {
    if (settings->counters == COUNTERS_ON || shared->counters_are_lost) {
        return problem_set(&shared->cause, "no counters: %s", cause);
    }
    fprintf(stderr, "bench: timing without counters: %s\n", cause);
    shared->counters_are_lost = true;
    return true;
}
