// The device query and the built-in ladders, on the attributes of cards that are not at hand.
// This file takes the place of the runtime's queries.
#include "harness/core/cuda/driver.h"
#include "harness/suite/case.h"
#include "harness/suite/descriptor.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"
#include "tests/unit.h"

#include <cuda_runtime_api.h>

enum { HAS_ECC = 1, IS_INTEGRATED = 2, IS_COHERENT = 4, FREE_BYTES = 1 << 20 };

typedef struct {
    const char *name;
    int memory_mhz, bus_bits, l2_kib, shared_kib, traits; // as the driver reports them
    bool has_inline_ecc;
    double dram_gbs; // from the data sheet; 0 if not derivable
    const char *link;
} Card;

static const Card cards[] = {
    {"T4", 5001, 256, 4 << 10, 64, HAS_ECC, true, 320, "PCIe"},
    {"RTX 3050", 7001, 128, 2 << 10, 99, 0, false, 224, "PCIe"},
    {"RTX 3090", 9751, 384, 6 << 10, 99, 0, false, 936, "PCIe"},
    {"A100", 1593, 5120, 40 << 10, 163, HAS_ECC, false, 2039, "PCIe"},
    {"L40S", 9001, 384, 96 << 10, 99, HAS_ECC, true, 864, "PCIe"},
    {"RTX 4090", 10501, 384, 72 << 10, 99, 0, false, 1008, "PCIe"},
    {"H100", 2619, 5120, 50 << 10, 227, HAS_ECC, false, 3352, "PCIe"},
    {"GH200", 2619, 6144, 60 << 10, 227, HAS_ECC | IS_COHERENT, false, 4023, "NVLink"},
    {"B200", 3996, 7680, 129536, 227, HAS_ECC, false, 7672, "PCIe"},
    {"RTX 5090", 14001, 512, 96 << 10, 99, 0, false, 1792, "PCIe"},
    {"Orin NX", 918, 64, 2 << 10, 163, IS_INTEGRATED, false, 0, "SoC"},
    {"AGX Orin", 1300, 128, 4 << 10, 163, IS_INTEGRATED, false, 0, "SoC"},
    {"GB10", 8533, 256, 24 << 10, 99, IS_INTEGRATED | IS_COHERENT, false, 0, "SoC"},
};
static const Card *card;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
cudaError_t __wrap_cudaGetDeviceCount(int *count) {
    *count = 1;
    return cudaSuccess;
}

cudaError_t __wrap_cudaGetDeviceProperties(struct cudaDeviceProp *properties, int index) {
    (void)index;
    properties->memoryBusWidth = card->bus_bits;
    properties->l2CacheSize = card->l2_kib << 10;
    properties->sharedMemPerBlockOptin = (size_t)card->shared_kib << 10;
    properties->ECCEnabled = !!(card->traits & HAS_ECC);
    properties->integrated = !!(card->traits & IS_INTEGRATED);
    properties->hostNativeAtomicSupported = !!(card->traits & IS_COHERENT);
    properties->pageableMemoryAccessUsesHostPageTables = !!(card->traits & IS_COHERENT);
    return cudaSuccess;
}

// Its name in CUDA 12.
cudaError_t __wrap_cudaGetDeviceProperties_v2(struct cudaDeviceProp *properties, int index) {
    return __wrap_cudaGetDeviceProperties(properties, index);
}

cudaError_t __wrap_cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr which, int index) {
    (void)index;
    *value = which == cudaDevAttrMemoryClockRate ? card->memory_mhz * 1000 : 0;
    return cudaSuccess;
}

cudaError_t __wrap_cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    *free_bytes = *total_bytes = FREE_BYTES;
    return cudaSuccess;
}
// NOLINTEND(bugprone-reserved-identifier)

static MbDevice query(const Card *which) {
    MbDevice device;
    Problem problem;
    int index;
    card = which;
    assert_true(find_device("0", &index, &device, &problem));
    return device;
}

UNIT_TEST(each_card_gets_its_peak_its_link_and_its_kind_of_ecc) {
    for (size_t i = 0; i < COUNT_OF(cards); i++) {
        MbDevice device = query(&cards[i]);
        assert_near(isnan(device.dram_peak_gbs) ? 0 : device.dram_peak_gbs, card->dram_gbs, 1);
        assert_string_equal(device.host_link, card->link);
        assert_int_equal(device.has_inline_ecc, card->has_inline_ecc);
    }
}

UNIT_TEST(an_integrated_gpu_can_have_what_the_host_can_reclaim) {
    assert_int_equal(free_device_bytes(false), FREE_BYTES);
    assert_true(free_device_bytes(true) > FREE_BYTES);
}

static bool reaches(const Plan *plan, const MbDevice *device, const char *level) {
    static Measurement measurement;
    bool is_reached = false;
    for (const PlannedPoint *at = plan->points; at < plan->points + plan->point_count; at++) {
        PointData point = {at->experiment, device};
        measurement_reset(&measurement);
        attribute_level(&(MbCase){&point, &measurement, .footprint_bytes = at->axis[0]});
        is_reached |= same_text(measurement.row.level, level);
    }
    return is_reached;
}

static void require_every_level(const char *experiment, const MbDevice *device) {
    Selection selection = {.experiment_globs = list_split(experiment, " "), .sizes = SIZES_QUICK};
    Plan plan;
    Problem problem;
    assert_true(plan_make(&plan, &selection, registered_experiments(), &problem));
    const char *levels[] = {"L1", "L2", "DRAM"};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        if (!reaches(&plan, device, levels[i])) {
            fail_msg("%s misses %s where L2 has %zu bytes", experiment, levels[i],
                     device->l2_bytes);
        }
    }
    plan_free(&plan);
    selection_free(&selection);
}

UNIT_TEST(a_quick_run_reaches_every_level_of_any_card) {
    for (size_t i = 0; i < COUNT_OF(cards) + 127; i++) {
        MbDevice device = i < COUNT_OF(cards)
                              ? query(&cards[i])
                              : (MbDevice){.l2_bytes = (i - COUNT_OF(cards) + 2) * MB_MIB,
                                           .shared_bytes_per_block = 99 * MB_KIB};
        require_every_level("global/latency", &device);
        require_every_level("texture/latency", &device);
        // An L2 under 16 times L1 has no size to itself. There, `bypass-l1` reaches it.
        if (device.l2_bytes >= 16 * device.shared_bytes_per_block) {
            require_every_level("global/bandwidth", &device);
            require_every_level("texture/bandwidth", &device);
        }
    }
}

UNIT_TEST(the_health_test_reaches_every_level_and_ends_with_all_memory) {
    Plan plan;
    Problem problem;
    assert_true(
        plan_make(&plan, &(Selection){.is_for_health = true}, registered_experiments(), &problem));
    assert_string_equal(plan.points[plan.point_count - 1].experiment->name, "health/memory");
    for (size_t i = 0; i < COUNT_OF(cards); i++) {
        MbDevice device = query(&cards[i]);
        assert_true(reaches(&plan, &device, "L2") && reaches(&plan, &device, "DRAM"));
    }
    plan_free(&plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_card_gets_its_peak_its_link_and_its_kind_of_ecc),
        cmocka_unit_test(an_integrated_gpu_can_have_what_the_host_can_reclaim),
        cmocka_unit_test(a_quick_run_reaches_every_level_of_any_card),
        cmocka_unit_test(the_health_test_reaches_every_level_and_ends_with_all_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
