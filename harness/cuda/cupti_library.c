#include "harness/cuda/cupti_library.h"

#include "harness/measure/diagnostics.h"

#include <dlfcn.h>
#include <stdio.h>

Cupti cupti;

// From where the build expects it, or else from the library path.
static void *open_library(const char *name) {
    void *library = dlopen(phrase("%s/%s", CUPTI_FOLDER, name).text, RTLD_NOW);
    return library ? library : dlopen(name, RTLD_NOW);
}

bool cupti_load(Problem *problem) {
    // CUPTI asks for these by name, and then gets the ones that are loaded. That spares a user's
    // program an RPATH.
    open_library("libnvperf_host.so");
    open_library("libnvperf_target.so");
    void *library = open_library(phrase("libcupti.so.%d", CUDA_VERSION / 1000).text);
    bool loaded = library != NULL;
#define LOAD(function)                                                                             \
    loaded = loaded && (*(void **)&cupti.function = dlsym(library, "cupti" #function)) != NULL;
    CUPTI_FUNCTIONS(LOAD)
    return loaded || explain_no_counters(problem, COUNTERS_NOT_INSTALLED, dlerror());
}

static CounterFault fault_of(CUptiResult result) {
    switch (result) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
        return COUNTERS_FORBIDDEN;
    case CUPTI_ERROR_HARDWARE_BUSY:
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
    case CUPTI_ERROR_OLD_PROFILER_API_INITIALIZED:
        return COUNTERS_HELD;
    case CUPTI_ERROR_NOT_SUPPORTED:
    case CUPTI_ERROR_INVALID_DEVICE:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
    case CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED:
#if CUDA_VERSION >= 13000
    case CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED:
#endif
        return COUNTERS_UNSUPPORTED;
    default:
        return COUNTERS_BROKEN;
    }
}

const char *cupti_result_name(CUptiResult result) {
    const char *name = "an unknown error";
    cupti.GetResultString(result, &name);
    return name;
}

bool cupti_succeeded(CUptiResult result, const char *function, Problem *problem) {
    if (result == CUPTI_SUCCESS) {
        return true;
    }
    char detail[160];
    snprintf(detail, sizeof detail, "%s gives %s", function, cupti_result_name(result));
    return explain_no_counters(problem, fault_of(result), detail);
}
