#include "harness/core/diagnostics.h"
#include "tests/unit.h"

#include <stdlib.h>

static const char *advice(const char *release, CounterFault fault) {
    static Problem problem;
    setenv("FAKE_KERNEL", release, true);
    explain_no_counters(&problem, fault, "error 35");
    return problem.text;
}

UNIT_TEST(under_wsl_it_is_windows_that_allows_counters) {
    const char *wsl = "5.15.167.4-microsoft-standard-WSL2";
    assert_contains(advice(wsl, COUNTERS_FORBIDDEN), "NVIDIA Control Panel");
    assert_null(strstr(advice(wsl, COUNTERS_FORBIDDEN), "sudo"));
    assert_contains(advice(wsl, COUNTERS_NOT_INSTALLED), "LD_LIBRARY_PATH");
    assert_contains(advice("6.8.0-51-generic", COUNTERS_FORBIDDEN), "sudo");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(under_wsl_it_is_windows_that_allows_counters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
