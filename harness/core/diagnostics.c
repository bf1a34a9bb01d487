#include "harness/core/diagnostics.h"

#include "harness/support/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

enum { OLDEST_SM_VERSION = 75 };

bool explain_no_gpu(Problem *problem, int driver_version, int toolkit_version,
                    const char *cuda_error) {
    if (driver_version == 0) {
        return problem_set(problem, "no GPU: there is no NVIDIA driver (libcuda.so.1). Install "
                                    "one, or start the container with `--gpus all`");
    }
    // Within a major version, an older driver runs a newer toolkit's programs.
    if (driver_version / 1000 < toolkit_version / 1000) {
        return problem_set(problem,
                           "the driver supports CUDA %s, but bench was built with CUDA %s. "
                           "Update the driver, or build with an older toolkit (12.6 or later): "
                           "`meson setup --wipe build -Dnvcc=/usr/local/cuda-12.6/bin/nvcc`",
                           format_cuda_version(driver_version).text,
                           format_cuda_version(toolkit_version).text);
    }
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible) {
        return problem_set(problem, "no GPU: %s. CUDA_VISIBLE_DEVICES is '%s': try unsetting it",
                           cuda_error, visible);
    }
    return problem_set(problem, "no GPU: %s. See whether `nvidia-smi` lists one", cuda_error);
}

bool explain_no_code(Problem *problem, const char *name, int version, int toolkit_version) {
    if (version < OLDEST_SM_VERSION) {
        return problem_set(problem, "%s has compute capability %d.%d, and bench needs 7.5 or later",
                           name, version / 10, version % 10);
    }
    return problem_set(
        problem,
        "this build (CUDA %s) has no code that runs on %s, compute capability "
        "%d.%d. Run `meson configure build -Dgpu_archs=%d && meson compile -C build`",
        format_cuda_version(toolkit_version).text, name, version / 10, version % 10, version);
}

bool is_under_wsl(void) {
    struct utsname system;
    return uname(&system) == 0 && strcasestr(system.release, "microsoft");
}

bool explain_no_counters(Problem *problem, CounterFault fault, const char *detail) {
    static const struct {
        const char *cause, *remedy;
    } texts[] = {
        [COUNTERS_NOT_INSTALLED] = {"CUPTI cannot be loaded",
                                    "Put the toolkit's libcupti on LD_LIBRARY_PATH"},
        [COUNTERS_FORBIDDEN] = {"only administrators may read counters here",
                                "Run with sudo (in a container, `--cap-add SYS_ADMIN`), or load "
                                "the driver with NVreg_RestrictProfilingToAdminUsers=0"},
        [COUNTERS_HELD] = {"another tool holds the counters",
                           "Close it; under Nsight use --profile; pause DCGM with "
                           "`dcgmi profile --pause`"},
        [COUNTERS_UNSUPPORTED] = {"CUPTI cannot profile this GPU or this kind of virtual machine",
                                  "Try a newer toolkit, or silence this with `--counters off`"},
        [COUNTERS_BROKEN] = {"CUPTI failed",
                             "Check that no other profiler is running, and that the driver is as "
                             "new as the toolkit"},
    };
    bool is_up_to_windows = fault == COUNTERS_FORBIDDEN && is_under_wsl();
    return problem_set(problem, "%s (%s). %s", texts[fault].cause, detail,
                       is_up_to_windows
                           ? "In Windows, open the NVIDIA Control Panel, and allow all users "
                             "under Developer > Manage GPU Performance Counters"
                           : texts[fault].remedy);
}
