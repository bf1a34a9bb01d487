#include "tests/measure/fake.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

Fake fake;

static void trace(const char *line) {
    static int descriptor = -1;
    const char *path = getenv("FAKE_TRACE");
    if (path && descriptor < 0) {
        descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);
    }
    if (descriptor >= 0) {
        dprintf(descriptor, "%s\n", line);
    }
}

void fake_event(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fake.event, sizeof fake.event, format, arguments);
    va_end(arguments);
    trace(fake.event);
    if (fake_strikes("FAKE_CRASH")) {
        raise(SIGKILL); // leaves no core file, and no sanitizer catches it
    }
    while (fake_strikes("FAKE_HANG")) {
        trace("hanging");
        pause();
    }
    if (fake_strikes("FAKE_FAULT")) {
        fake.status = GPU_LOST;
    } else if (fake_strikes("FAKE_REFUSAL") && fake.status == GPU_FINE) {
        fake.status = GPU_ERROR;
    }
}

bool fake_is_faulty(void) {
    return fake_number("FAKE_CARD", fake.card) == fake.card;
}

bool fake_strikes(const char *variable) {
    const char *glob = getenv(variable);
    return glob && fake_is_faulty() && fnmatch(glob, fake.event, FNM_EXTMATCH) == 0;
}

double fake_number(const char *variable, double otherwise) {
    const char *text = getenv(variable);
    return text ? strtod(text, NULL) : otherwise;
}

double fake_fault(const char *variable, double otherwise) {
    return fake_is_faulty() ? fake_number(variable, otherwise) : otherwise;
}

MbKernel fake_move(double bytes, double gbs) {
    static const int registers = 32;
    double slowdown = fake_strikes("FAKE_SLOW") ? fake_number("FAKE_SLOWDOWN", 2) : 1;
    fake.elapsed_us += slowdown * bytes / gbs / 1000;
    return &registers;
}
