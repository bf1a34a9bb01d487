// What a GPU is and allows. Experiments take every grid and limit from here.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char name[256];
    char uuid[48];
    char pci_address[24];
    int sm_version;   // 90 for compute capability 9.0
    int code_version; // that of the code it runs, which is older if the build left this GPU out
    int driver_version, toolkit_version; // as CUDA counts them: 13000 is 13.0
    unsigned sm_count;
    unsigned threads_per_sm;
    size_t memory_bytes;
    size_t l2_bytes;
    size_t shared_bytes_per_block; // the most that a kernel can ask for
    double peak_clock_mhz;
    double dram_peak_gbs; // NaN for a MIG slice, which has only part of the card's pins
    bool has_ecc;
    bool is_mig_slice;
    bool has_watchdog; // it drives a display, and long kernels are killed
    bool can_launch_cooperatively;
} Device;

// So much data that what L2 keeps of it hardly matters.
static inline bool is_far_beyond_l2(const Device *device, size_t bytes) {
    return bytes >= 4 * device->l2_bytes;
}
