// What a kernel of fake_cupy.py does to the fake GPU.
#include "tests/measure/fake.h"

bool fake_was_flushed(void) {
    bool was_flushed = fake.is_cold;
    fake.is_cold = false;
    return was_flushed;
}

// Each request of its loads takes four sectors.
void fake_launch(double microseconds, double bytes, double missed_bytes) {
    fake.elapsed_us += microseconds;
    fake.dram_bytes = missed_bytes;
    fake.l2_sectors = fake.load_sectors = bytes / 32;
    fake.load_requests = fake.load_sectors / 4;
}

void fake_wait(void) {
    fake.has_waited = true;
}

void fake_leave_unjoined(void) {
    fake.is_unjoined = true;
}
