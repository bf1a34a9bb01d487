// The real code that finds and opens a GPU. This file takes the place of the runtime's calls.
#include "harness/core/cuda/driver.h"
#include "harness/core/device.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"
#include "tests/unit.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdio.h>

typedef struct {
    bool is_mig_slice, lacks_memory;
    cudaError_t on_choosing, on_loading, on_waiting;
} Card;
static Card card;

static CUresult get_device(CUdevice *handle, int index) {
    *handle = 40 + index;
    return CUDA_SUCCESS;
}

static CUresult get_own_uuid(CUuuid *uuid, CUdevice handle) {
    memset(uuid, handle - 40 + 0xb0, sizeof *uuid);
    return CUDA_SUCCESS;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
cudaError_t __wrap_cudaGetDeviceCount(int *count) {
    *count = card.is_mig_slice ? 2 : 1;
    return cudaSuccess;
}

cudaError_t __wrap_cudaGetDeviceProperties(struct cudaDeviceProp *properties, int index) {
    (void)index;
    snprintf(properties->name, sizeof properties->name, "NVIDIA H100%s",
             card.is_mig_slice ? " MIG 1g.10gb" : "");
    properties->major = 9;
    memset(&properties->uuid, 0xaa, sizeof properties->uuid);
    return cudaSuccess;
}

// Its name in CUDA 12.
cudaError_t __wrap_cudaGetDeviceProperties_v2(struct cudaDeviceProp *properties, int index) {
    return __wrap_cudaGetDeviceProperties(properties, index);
}

// Before 11.4, cuDeviceGetUuid gives the parent's too.
cudaError_t
__wrap_cudaGetDriverEntryPointByVersion_ptsz(const char *name, void **function, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *result) {
    (void)flags;
    (void)result;
    assert_true(version >= 11040);
    assert_true(same_text(name, "cuDeviceGet") || same_text(name, "cuDeviceGetUuid"));
    *function =
        __extension__(same_text(name, "cuDeviceGet") ? (void *)get_device : (void *)get_own_uuid);
    return cudaSuccess;
}

cudaError_t __wrap_cudaSetDevice(int index) {
    (void)index;
    return card.on_choosing;
}

int __wrap_compiled_sm_version(void) {
    return card.on_loading ? 0 : 90;
}

cudaError_t __wrap_cudaGetLastError(void) {
    return card.on_loading;
}

MbStatus __wrap_meter_open_as_owner(MbStream stream, MbMeter **meter) {
    (void)stream;
    *meter = NULL;
    return card.lacks_memory ? MB_NO_MEMORY : card.on_waiting ? MB_CUDA_ERROR : MB_OK;
}

cudaError_t __wrap_cudaDeviceSynchronize(void) {
    return card.on_waiting;
}
// NOLINTEND(bugprone-reserved-identifier)

UNIT_TEST(each_mig_slice_has_its_own_uuid) {
    MbDevice device;
    Problem problem;
    card = (Card){0};
    assert_true(gpu_open("0", &device, &problem));
    assert_string_equal(device.uuid, "GPU-aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa");
    card.is_mig_slice = true;
    assert_true(gpu_open("MIG-b1", &device, &problem));
    assert_string_equal(device.uuid, "MIG-b1b1b1b1-b1b1-b1b1-b1b1-b1b1b1b1b1b1");
}

UNIT_TEST(a_broken_card_is_told_from_one_that_is_taken_at_each_step) {
    const struct {
        Card card;
        OpenFailure failure;
        const char *words;
    } cases[] = {
        {{.on_choosing = cudaErrorECCUncorrectable}, OPEN_BROKEN, "dmesg"},
        {{.on_choosing = cudaErrorNvlinkUncorrectable}, OPEN_BROKEN, "dmesg"},
        {{.on_loading = cudaErrorECCUncorrectable}, OPEN_BROKEN, "dmesg"},
        {{.on_waiting = cudaErrorECCUncorrectable}, OPEN_BROKEN, "cannot use"},
        {{.on_choosing = cudaErrorDevicesUnavailable}, OPEN_TAKEN, "what holds it"},
        {{.on_choosing = cudaErrorDeviceAlreadyInUse}, OPEN_TAKEN, "what holds it"},
        {{.on_choosing = cudaErrorMemoryAllocation}, OPEN_TAKEN, "what holds it"},
        {{.on_loading = cudaErrorMemoryAllocation}, OPEN_TAKEN, "what holds it"},
        {{.lacks_memory = true}, OPEN_TAKEN, "cannot use"},
        {{.on_loading = cudaErrorNoKernelImageForDevice}, OPEN_REFUSED, "-Dgpu_archs=90"},
        {{.on_choosing = cudaErrorNotPermitted}, OPEN_REFUSED, "cannot use"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        MbDevice device;
        Problem problem;
        card = cases[i].card;
        assert_false(gpu_open("0", &device, &problem));
        assert_int_equal(gpu_open_failure(), cases[i].failure);
        assert_contains(problem.text, cases[i].words);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mig_slice_has_its_own_uuid),
        cmocka_unit_test(a_broken_card_is_told_from_one_that_is_taken_at_each_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
