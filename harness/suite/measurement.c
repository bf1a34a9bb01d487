#include "harness/suite/measurement.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

void add_row_text(char *text, size_t bytes, const char *separator, const char *format, ...) {
    append_text(text, bytes, "%s", *text ? separator : "");
    va_list arguments;
    va_start(arguments, format);
    size_t used = strlen(text);
    vsnprintf(text + used, bytes - used, format, arguments);
    va_end(arguments);
    make_printable(text);
}

static void link_text(Measurement *measurement) {
    Row *row = &measurement->row;
    const RowText *text = &measurement->text;
    row->level = text->level;
    row->flags = text->flags;
    row->why_name = text->why_name;
    row->shape = text->shape;
    row->kernel = text->kernel;
    row->note = text->note;
    row->expected = text->expected;
    row->figures = text->figures;
}

static void clear(Measurement *measurement, const char *status) {
    memset(&measurement->text, 0, sizeof measurement->text);
    measurement->row = row_blank();
    measurement->row.status = status;
    link_text(measurement);
}

void measurement_reset(Measurement *measurement) {
    measurement->stage = STAGE_PENDING;
    measurement->is_omitted = false;
    clear(measurement, "ok");
}

void measurement_copy(Measurement *to, const Measurement *from) {
    to->row = from->row;
    to->text = from->text;
    link_text(to);
    to->is_omitted = from->is_omitted;
    to->stage = from->stage;
}

bool measurement_has_row(const Measurement *measurement) {
    return measurement->stage == STAGE_FINISHED && !measurement->is_omitted;
}

void measurement_abandon(Measurement *measurement, const char *status, const char *reason) {
    if (measurement->stage != STAGE_FINISHED) {
        Phrase shape = *measurement->text.shape && same_text(status, "failed")
                           ? phrase(" (with %s)", measurement->text.shape)
                           : no_phrase;
        const char *when = isnan(measurement->row.value) ? "" : ", after it was timed";
        clear(measurement, status);
        SET_TEXT(measurement, note, "%s%s%s", reason, when, shape.text);
        measurement->stage = STAGE_FINISHED;
    }
}

void measurement_flag(Measurement *measurement, const char *flag, const char *reason) {
    ADD_TEXT(measurement, flags, " ", "%s", flag);
    if (reason) {
        ADD_TEXT(measurement, note, "; ", "%s", reason);
    }
}

void measurement_set_figure(Measurement *measurement, const char *name, double value) {
    if (measurement->stage == STAGE_FINISHED) {
        return;
    }
    const Column *column = find_column(name);
    if (column) {
        row_set_number(&measurement->row, column, value);
        return;
    }
    List earlier = list_split(measurement->text.figures, " ");
    Phrase start = phrase("%s=", name);
    measurement->text.figures[0] = '\0';
    for (size_t i = 0; i < earlier.count; i++) {
        if (strncmp(earlier.items[i], start.text, strlen(start.text)) != 0) {
            ADD_TEXT(measurement, figures, " ", "%s", earlier.items[i]);
        }
    }
    list_free(&earlier);
    if (isfinite(value)) {
        ADD_TEXT(measurement, figures, " ", value == floor(value) ? "%s%.15g" : "%s%.6g",
                 start.text, value);
    }
    if (strlen(measurement->text.figures) + 1 == sizeof measurement->text.figures) {
        measurement_abandon(measurement, "failed", "its figures and metrics take more than 2 KiB");
    }
}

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
