#include "harness/measure/ledger.h"

#include "harness/support/memory.h"

#include <stdio.h>
#include <sys/mman.h>

static size_t ledger_bytes(size_t case_count) {
    return sizeof(Ledger) + case_count * sizeof(Measurement);
}

Ledger *ledger_create(size_t case_count) {
    void *memory = mmap(NULL, ledger_bytes(case_count), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    Ledger *ledger = must_have(memory == MAP_FAILED ? NULL : memory);
    ledger->case_count = case_count;
    for (size_t i = 0; i < case_count; i++) {
        measurement_reset(&ledger->measurements[i]);
    }
    return ledger;
}

void ledger_free(Ledger *ledger) {
    munmap(ledger, ledger_bytes(ledger->case_count));
}

void ledger_work_on(Ledger *ledger, size_t first_case, size_t case_count) {
    ledger->first_active = first_case;
    ledger->active_count = case_count;
    ledger->heartbeat++;
}

bool ledger_give_up_counters(Ledger *ledger, const Settings *settings, const char *cause) {
    if (settings->counters == COUNTERS_ON || ledger->counters_are_lost) {
        return problem_set(&ledger->cause, "no counters: %s", cause);
    }
    fprintf(stderr, "bench: timing without counters: %s\n", cause);
    ledger->counters_are_lost = true;
    return true;
}
