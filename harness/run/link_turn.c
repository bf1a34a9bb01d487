#include "harness/run/link_turn.h"

#include "harness/support/clock.h"

#include <unistd.h>

// A turn lapses, so that a card that hangs in it holds up nobody. A point takes about 0.2 s.
static const double LEASE_SECONDS = 1;

double link_turn_begin(LinkTurn *turn, SharedState *shared) {
    for (;; usleep(1000)) {
        double taken_until = *turn, now = seconds_now();
        if (now > taken_until &&
            atomic_compare_exchange_strong(turn, &taken_until, now + LEASE_SECONDS)) {
            return now + LEASE_SECONDS;
        }
        shared->heartbeat++;
    }
}

void link_turn_end(LinkTurn *turn, double lease) {
    atomic_compare_exchange_strong(turn, &lease, 0);
}
