#include "harness/measure/evidence.h"

#include "harness/measure/measurement.h"
#include "harness/support/text.h"

#include <math.h>
#include <string.h>

void explain_by(Case *trial, const char *what, double counted) {
    if (!trial->row->why_name[0] && isfinite(counted)) {
        trial->row->why_name = what;
        trial->row->why = counted;
    }
}

void expect_between(Case *trial, const char *what, double counted, double low, double high) {
    if (isnan(counted)) {
        return;
    }
    explain_by(trial, what, counted);
    bool holds = counted >= low && counted <= high;
    if (strcmp(trial->row->evidence, "refuted") != 0) {
        trial->row->evidence = holds ? "confirmed" : "refuted";
    }

    char *text = trial->measurement->expected;
    size_t text_bytes = sizeof trial->measurement->expected;
    append_text(text, text_bytes, "%s%s: %s, %s %s", text[0] ? "; " : "", what,
                format_figure(counted).text, holds ? "expected" : "but expected",
                format_figure(low).text);
    if (isinf(high)) {
        append_text(text, text_bytes, " or more");
    } else if (high != low) {
        append_text(text, text_bytes, " to %s", format_figure(high).text);
    }
}

void expect_at_least(Case *trial, const char *what, double counted, double low) {
    expect_between(trial, what, counted, low, INFINITY);
}

void expect_near(Case *trial, const char *what, double counted, double expected, double tolerance) {
    expect_between(trial, what, counted, expected * (1 - tolerance), expected * (1 + tolerance));
}

void expect_only_if(Case *trial, bool present, const char *what, double counted, double low) {
    expect_between(trial, what, counted, present ? low : 0, present ? INFINITY : 0);
}
