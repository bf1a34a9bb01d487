// The real NVML code against drivers of several ages. This file takes the place of the loader.
// Numbers and layouts are those of nvml.h.
#include "harness/core/device.h"
#include "harness/results/meaning.h"
#include "harness/suite/monitor.h"
#include "harness/support/memory.h"
#include "tests/unit.h"

enum { INVALID_ARGUMENT = 2, NOT_SUPPORTED = 3, NOT_FOUND = 6, VERSION_MISMATCH = 25 };

static char card, slice;
static struct Driver {
    const char *lacks; // the names of functions
    unsigned long long reasons;
    unsigned action, channel_repair, tpc_repair, unrepairable;
    int field_error, query_error;
} driver;

static int init(unsigned flags) {
    return flags ? INVALID_ARGUMENT : 0;
}

static int by_uuid(const char *uuid, void **handle) {
    *handle = same_text(uuid, "GPU-1") ? &card : same_text(uuid, "MIG-2") ? &slice : NULL;
    return *handle ? 0 : NOT_FOUND;
}

static int parent_of(const void *handle, void **parent) {
    *parent = &card;
    return handle == &slice ? 0 : INVALID_ARGUMENT;
}

static int reasons(const void *handle, unsigned long long *bits) {
    *bits = handle == &card ? driver.reasons : 0;
    return 0;
}

static int old_temperature(const void *handle, int sensor, unsigned *celsius) {
    *celsius = 40;
    return handle == &card && sensor == 0 ? 0 : INVALID_ARGUMENT;
}

static int temperature(const void *handle, unsigned *words) {
    words[2] = 50;
    return handle != &card || words[1] ? INVALID_ARGUMENT
           : words[0] != 0x100000c     ? VERSION_MISMATCH
                                       : 0;
}

static int repairs(const void *handle, unsigned *words) {
    words[1] = driver.channel_repair;
    words[2] = driver.tpc_repair;
    return handle == &card && words[0] == 0x100000c ? 0 : VERSION_MISMATCH;
}

static int unrepairable(const void *handle, unsigned *flag) {
    *flag = driver.unrepairable;
    return handle == &card ? 0 : INVALID_ARGUMENT;
}

static int fields(const void *handle, int count, unsigned *words) {
    words[7] = words[0] == 230 ? (unsigned)driver.field_error : NOT_SUPPORTED;
    words[8] = driver.action;
    words[9] = 0;
    return handle == &card && count == 1 ? 0 : INVALID_ARGUMENT;
}

static int performance_state(const void *handle, int *state) {
    *state = 0;
    return handle == &card ? driver.query_error : INVALID_ARGUMENT;
}

static int processes(const void *handle, unsigned *count, const void *list) {
    *count = handle == &slice ? 1 : 7;
    return list ? INVALID_ARGUMENT : 7;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
void *__wrap_dlopen(const char *name, int flags) {
    return same_text(name, "libnvidia-ml.so.1") && flags ? &driver : NULL;
}

void *__wrap_dlsym(void *library, const char *name) {
#define EXPORT(name, function)                                                                     \
    { name, __extension__(void *)(function) }
    static const struct {
        const char *name;
        void *function;
    } exports[] = {
        EXPORT("nvmlInitWithFlags", init),
        EXPORT("nvmlDeviceGetHandleByUUID", by_uuid),
        EXPORT("nvmlDeviceGetDeviceHandleFromMigDeviceHandle", parent_of),
        EXPORT("nvmlDeviceGetCurrentClocksEventReasons", reasons),
        EXPORT("nvmlDeviceGetCurrentClocksThrottleReasons", reasons),
        EXPORT("nvmlDeviceGetTemperature", old_temperature),
        EXPORT("nvmlDeviceGetTemperatureV", temperature),
        EXPORT("nvmlDeviceGetRepairStatus", repairs),
        EXPORT("nvmlDeviceGetUnrepairableMemoryFlag_v1", unrepairable),
        EXPORT("nvmlDeviceGetFieldValues", fields),
        EXPORT("nvmlDeviceGetPerformanceState", performance_state),
        EXPORT("nvmlDeviceGetComputeRunningProcesses_v3", processes),
    };
    for (size_t i = 0; library == &driver && i < COUNT_OF(exports); i++) {
        if (same_text(exports[i].name, name) && !has_word(text_or(driver.lacks, ""), name)) {
            return exports[i].function;
        }
    }
    return NULL;
}
// NOLINTEND(bugprone-reserved-identifier)

static Row status_of(const MbDevice *device, struct Driver chosen) {
    Row status = row_blank();
    driver = chosen;
    assert_true(monitor_open(device, &(Problem){""}));
    monitor_describe_status(&status);
    return status;
}

static Row status_under(struct Driver chosen) {
    return status_of(&(MbDevice){.uuid = "GPU-1"}, chosen);
}

UNIT_TEST(a_driver_may_have_the_new_calls_or_the_deprecated_ones) {
    const struct {
        const char *lacks;
        double celsius;
    } drivers[] = {
        {"", 50},
        {"nvmlDeviceGetTemperature nvmlDeviceGetCurrentClocksThrottleReasons", 50},
        {"nvmlDeviceGetTemperatureV nvmlDeviceGetCurrentClocksEventReasons", 40},
    };
    for (size_t i = 0; i < COUNT_OF(drivers); i++) {
        Row status = status_under((struct Driver){drivers[i].lacks, .reasons = 0x04});
        assert_near(status.temperature_c, drivers[i].celsius, 0);
        assert_string_equal(monitor_throttle_reason(), "power cap");
    }
}

UNIT_TEST(no_milder_reason_hides_a_slowdown_by_the_hardware) {
    for (unsigned long long bits = 0; bits < 0x200; bits++) {
        Row row = status_under((struct Driver){.reasons = bits});
        row.throttle = text_or(monitor_throttle_reason(), "");
        assert_int_equal(is_slowed_by_hardware(&row), (bits & 0xc8) != 0);
        assert_int_equal(*row.throttle != '\0', (bits & 0xec) != 0);
    }
}

UNIT_TEST(resets_and_repairs_are_read) {
    const double needs_reset[] = {0, 1, 1, 0, 1, 0, 1, 1};
    for (unsigned action = 0; action < COUNT_OF(needs_reset); action++) {
        Row status = status_under((struct Driver){.action = action});
        assert_near(status.reset_needed, needs_reset[action], 0);
        assert_near(status.repair_pending + status.repair_failed, 0, 0);
    }
    assert_near(status_under((struct Driver){.channel_repair = 1}).repair_pending, 1, 0);
    assert_near(status_under((struct Driver){.tpc_repair = 1}).repair_pending, 1, 0);
    assert_near(status_under((struct Driver){.unrepairable = 1}).repair_failed, 1, 0);
}

UNIT_TEST(an_older_driver_leaves_them_unknown_unless_it_refuses_the_card) {
    struct Driver old = {"nvmlDeviceGetRepairStatus nvmlDeviceGetUnrepairableMemoryFlag_v1",
                         .action = 1, .field_error = NOT_SUPPORTED};
    for (old.query_error = 0; old.query_error < 30; old.query_error++) {
        Row status = status_under(old);
        assert_true(isnan(status.repair_pending) && isnan(status.repair_failed));
        assert_true(old.query_error == 15 || old.query_error == 16 ? status.reset_needed == 1
                                                                   : isnan(status.reset_needed));
    }
}

UNIT_TEST(a_mig_slice_has_its_own_processes_and_the_status_of_its_card) {
    Row status = status_of(&(MbDevice){.uuid = "MIG-2", .is_mig_slice = true},
                           (struct Driver){.reasons = 0x80, .action = 1});
    assert_near(status.temperature_c, 50, 0);
    assert_near(status.reset_needed, 1, 0);
    assert_string_equal(monitor_throttle_reason(), "power brake");
    assert_int_equal(monitor_process_count(), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_driver_may_have_the_new_calls_or_the_deprecated_ones),
        cmocka_unit_test(no_milder_reason_hides_a_slowdown_by_the_hardware),
        cmocka_unit_test(resets_and_repairs_are_read),
        cmocka_unit_test(an_older_driver_leaves_them_unknown_unless_it_refuses_the_card),
        cmocka_unit_test(a_mig_slice_has_its_own_processes_and_the_status_of_its_card),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
