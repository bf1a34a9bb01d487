#include "harness/measure/measurement.h"

#include "harness/support/text.h"

#include <stdarg.h>
#include <stdio.h>

static void clear_figures(Measurement *measurement) {
    measurement->flags[0] = measurement->note[0] = measurement->expected[0] = '\0';
    measurement->row = row_blank();
    measurement->row.flags = measurement->flags;
    measurement->row.note = measurement->note;
    measurement->row.expected = measurement->expected;
}

void measurement_reset(Measurement *measurement) {
    measurement->stage = STAGE_PENDING;
    clear_figures(measurement);
    measurement->row.status = "ok";
}

void measurement_abandon(Measurement *measurement, const char *status, const char *reason) {
    if (measurement->stage == STAGE_FINISHED) {
        return;
    }
    clear_figures(measurement);
    measurement->row.status = status;
    append_text(measurement->note, sizeof measurement->note, "%s", reason);
    measurement->stage = STAGE_FINISHED;
}

void measurement_flag(Measurement *measurement, const char *flag, const char *reason) {
    append_text(measurement->flags, sizeof measurement->flags, "%s%s",
                measurement->flags[0] ? " " : "", flag);
    if (reason) {
        append_text(measurement->note, sizeof measurement->note, "%s%s",
                    measurement->note[0] ? "; " : "", reason);
    }
}

static void abandon_case(Case *trial, const char *status, const char *format, va_list arguments) {
    char reason[sizeof trial->measurement->note];
    vsnprintf(reason, sizeof reason, format, arguments);
    measurement_abandon(trial->measurement, status, reason);
}

void case_skip(Case *trial, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    abandon_case(trial, "skipped", format, arguments);
    va_end(arguments);
}

void case_fail(Case *trial, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    abandon_case(trial, "failed", format, arguments);
    va_end(arguments);
}
