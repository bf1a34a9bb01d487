// `bench doctor`: what this machine allows, and a remedy for each problem.
#include "bench/command.h"
#include "harness/core/device.h"
#include "harness/render/markup.h"
#include "harness/suite/monitor.h"
#include "harness/suite/point.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"
#include "harness/verdict/checks.h"
#include "version.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHECK_SECONDS = 60 };

// In memory that the checks' processes share, so that each goes on where the last left off.
static struct {
    bool as_json;
    Json json;
    int gpu; // -1 for the machine as a whole
} * output;

static void say(bool is_fine, const char *topic, const char *format, ...) PRINTF_LIKE(3);

static void say(bool is_fine, const char *topic, const char *format, ...) {
    char text[2 * sizeof(Problem)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (output->as_json) {
        json_open(&output->json, NULL, '{');
        json_text(&output->json, "topic", topic);
        if (output->gpu >= 0) {
            json_number(&output->json, "gpu", output->gpu);
        }
        json_boolean(&output->json, "ok", is_fine);
        json_text(&output->json, "text", text);
        json_close(&output->json, '}');
    } else {
        printf("%-9s %-10s %s\n", is_fine ? "ok" : "obstacle", topic, text);
    }
    fflush(stdout); // the next check may crash
}

static void check_gnuplot(void) {
    char version[128] = "";
    FILE *gnuplot = popen("gnuplot --version 2>/dev/null", "r");
    bool found = gnuplot && fgets(version, sizeof version, gnuplot);
    if (gnuplot) {
        pclose(gnuplot);
    }
    version[strcspn(version, "\n")] = '\0';
    say(found, "gnuplot", "%s",
        found ? version
              : "not found, so `bench report` cannot draw. Install gnuplot-nox (Debian) or "
                "gnuplot (conda-forge)");
}

static void check_status(void) {
    Row status = row_blank();
    List faults = {0}, notes = {0};
    monitor_describe_status(&status);
    describe_card_status(&faults, &notes, &status);
    for (size_t i = 0; i < faults.count; i++) {
        say(false, "NVML", "%s", faults.items[i]);
    }
    list_free(&faults);
    list_free(&notes);
}

static void check_conditions(const MbDevice *device) {
    Problem cause;
    bool is_monitored = monitor_open(device, &cause);
    if (is_monitored) {
        say(true, "NVML", "gives throttle reasons and the PCIe link");
        check_status();
    } else {
        say(false, "NVML",
            "%s. Throttle reasons and the PCIe link stay unknown; in a container, "
            "set NVIDIA_DRIVER_CAPABILITIES=compute,utility",
            cause.text);
    }
    ClockProbe probe = wake_up(device);
    int others = monitor_process_count() - 1;
    if (probe.lost_share > CONTENDED_SHARE) {
        say(false, "processes",
            "others took %.0f%% of the GPU's time, so rows will be flagged "
            "contended. `nvidia-smi` names them; or pick another --device",
            100 * probe.lost_share);
    } else if (others > 0) {
        say(true, "processes", "%d more on this GPU, idle for now", others);
    } else {
        say(true, "processes", "no other is using the GPU");
    }
    const char *throttle_reason = monitor_throttle_reason();
    bool is_slow = throttle_reason || probe.clock_mhz < LOW_CLOCK_SHARE * device->peak_clock_mhz;
    say(!is_slow, "clock", "%.0f of %.0f MHz%s%s%s", probe.clock_mhz, device->peak_clock_mhz,
        throttle_reason ? ", " : "", throttle_reason ? throttle_reason : "",
        is_slow ? ". Rows will be flagged throttled; see `nvidia-smi -q -d PERFORMANCE`" : "");
}

static int count_gpus(const char *unused) {
    (void)unused;
    Problem cause;
    int count = gpu_count(&cause);
    if (!count) {
        say(false, "GPU", "%s", cause.text);
    }
    return count;
}

static int check_gpu(const char *index) {
    MbDevice device = {0};
    Problem cause;
    if (!gpu_open(index, &device, &cause)) {
        say(false, "GPU", "%s", cause.text);
        if (*device.uuid && monitor_open(&device, &cause)) {
            check_status();
        }
        return 0;
    }
    say(true, "GPU", "%s, %s, compute capability %d.%d, %u SMs", device.name, device.uuid,
        device.sm_version / 10, device.sm_version % 10, device.sm_count);
    say(true, "driver", "supports CUDA %s", format_cuda_version(device.driver_version).text);
    say(true, "memory", "%s free of %s%s", format_bytes((double)gpu_free_bytes()).text,
        format_bytes((double)device.memory_bytes).text,
        device.has_watchdog ? ", shared with a display" : "");
    check_conditions(&device);
    bool can_count = counters_open(&cause);
    say(can_count, "counters", "%s", can_count ? "can be read" : cause.text);
    return 1;
}

// Each check has a process of its own, so that a card that hangs or crashes costs only its lines.
static int in_child(int (*check)(const char *), const char *argument) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(CHECK_SECONDS);
        _exit(check(argument));
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status)) {
        say(false, "GPU", "the check crashed or hung. See what `nvidia-smi` and `dmesg` say");
        return 0;
    }
    return WEXITSTATUS(status);
}

static ExitStatus examine(Options *options, Problem *problem) {
    (void)problem;
    bool as_json = options->as_json;
    output = allocate_shared(sizeof *output);
    output->as_json = as_json;
    output->gpu = -1;
    if (as_json) {
        output->json = json_begin(stdout);
        json_open(&output->json, "checks", '[');
    }
    say(true, "toolkit", "bench %s was built with CUDA %s", MEMBENCH_VERSION,
        format_cuda_version(gpu_toolkit_version()).text);
    check_gnuplot();
    int usable = 0;
    for (int index = 0, count = in_child(count_gpus, NULL); index < count; index++) {
        output->gpu = index;
        if (!as_json) {
            printf("\nGPU %d\n", index);
        }
        usable += in_child(check_gpu, format_count(index).text);
    }
    if (as_json) {
        json_close(&output->json, ']');
        json_number(&output->json, "usable_gpus", usable);
        json_close(&output->json, '}');
    }
    return usable ? EXIT_DONE : EXIT_NO_GPU;
}

const Command doctor_command = {
    .bit = DOCTOR,
    .usage = "Usage: bench doctor [--json]\n"
             "Checks gnuplot, the driver and each GPU, and gives a remedy for each problem.\n"
             "Exits 3 if no GPU can be measured.\n",
    .run = examine,
};
