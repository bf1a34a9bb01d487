// For the `expect` hook: holds counted figures against what the kernel should have done.
#include "harness/measure/case.h"
#include "harness/suite/descriptor.h"

#include <math.h>

double mb_counter(MbCase *c, const char *name) {
    if (!experiment_counts(c->point->experiment, name) &&
        !has_item("registers,local_bytes", ",", name)) {
        mb_fail(c, "'%s' is not among the experiment's .counters", name);
    }
    return row_figure(&c->measurement->row, name);
}

void mb_expect_between(MbCase *c, const char *what, double counted, double low, double high) {
    if (isnan(counted) || !case_is_open(c)) {
        return;
    }
    Measurement *measurement = c->measurement;
    if (!*measurement->row.why_name && isfinite(counted)) {
        SET_TEXT(measurement, why_name, "%s", what);
        measurement->row.why = counted;
    }
    bool holds = counted >= low && counted <= high;
    if (!same_text(measurement->row.evidence, "refuted")) {
        measurement->row.evidence = holds ? "confirmed" : "refuted";
    }
    ADD_TEXT(measurement, expected, "; ", "%s: %s, %s %s", what, format_figure(counted).text,
             holds ? "expected" : "but expected", format_figure(low).text);
    if (isinf(high)) {
        ADD_TEXT(measurement, expected, " ", "or more");
    } else if (high != low) {
        ADD_TEXT(measurement, expected, " ", "to %s", format_figure(high).text);
    }
}

void mb_expect_at_least(MbCase *c, const char *what, double counted, double low) {
    mb_expect_between(c, what, counted, low, INFINITY);
}

void mb_expect_near(MbCase *c, const char *what, double counted, double expected,
                    double relative_tolerance) {
    mb_expect_between(c, what, counted, expected * (1 - relative_tolerance),
                      expected * (1 + relative_tolerance));
}

void mb_expect_only_if(MbCase *c, bool present, const char *what, double counted, double low) {
    mb_expect_between(c, what, counted, present ? low : 0, present ? INFINITY : 0);
}

// Inline ECC costs a stream up to a fifth of the bandwidth. An access on its own needs a sector of
// check bits too, and a write must first read that sector.
static const double ECC_FACTOR[] = {[MB_STREAMED] = 1.25, [MB_SCATTERED] = 3};

// Four 4K displays at 144 Hz, which are also read while the profiler opens and closes its range.
static const double DISPLAY_BYTES_PER_US = 20e3, RANGE_US = 1000;

double mb_most_dram_bytes(const MbCase *c, double bytes, MbAccess access) {
    const MbDevice *device = c->point->device;
    return bytes * (device->has_inline_ecc ? ECC_FACTOR[access] : 1) +
           (device->has_watchdog ? DISPLAY_BYTES_PER_US * (c->launch_us + RANGE_US) : 0);
}

// What L2 holds at either end of the launch may be missing from the count, or added to it.
void mb_expect_dram_traffic(MbCase *c, size_t data_bytes) {
    const MbDevice *device = c->point->device;
    const Row *row = &c->measurement->row;
    if (mb_is_far_beyond_l2(device, data_bytes)) {
        double slack = 0.03 + (double)device->l2_bytes / (double)data_bytes;
        mb_expect_between(c, "DRAM traffic divided by the declared bytes",
                          (row->dram_read_bytes + row->dram_write_bytes) / c->work, 1 - slack,
                          mb_most_dram_bytes(c, (1 + slack) * c->work, MB_STREAMED) / c->work);
    }
}
