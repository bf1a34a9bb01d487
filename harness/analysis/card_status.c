#include "harness/analysis/card_status.h"

#include "harness/data/wording.h"
#include "harness/support/memory.h"

#include <math.h>

// A stray flip may be counted at each of the few reads of its word.
static const double MOST_CORRECTED_ERRORS = 10;
static const double NEARLY_TOO_HOT_C = 5;

static void describe_memory(List *reasons, List *notes, const Row *machine) {
    double uncorrected = machine->ecc_uncorrected - machine->ecc_uncorrected_before;
    double corrected = machine->ecc_corrected - machine->ecc_corrected_before;
    if (uncorrected > 0) {
        list_add(reasons, "uncorrected ECC errors rose from %.0f to %.0f during the run",
                 machine->ecc_uncorrected_before, machine->ecc_uncorrected);
    } else if (machine->ecc_uncorrected > 0) {
        list_add(notes, "uncorrected ECC errors before the run: %.0f", machine->ecc_uncorrected);
    }
    if (corrected > 0) {
        list_add(corrected > MOST_CORRECTED_ERRORS ? reasons : notes,
                 "corrected ECC errors rose from %.0f to %.0f during the run",
                 machine->ecc_corrected_before, machine->ecc_corrected);
    }
    if (machine->remap_failed > 0) {
        list_add(reasons, "row remapping has failed: faulty memory could not be replaced");
    }
    if (machine->remap_pending > 0) {
        list_add(reasons, "row remapping or page retirement is pending: reset the GPU");
    }
    if (machine->repair_failed > 0) {
        list_add(reasons, "NVML reports memory that cannot be repaired");
    }
}

bool describe_card_status(List *reasons, List *notes, const Row *machine) {
    size_t earlier = reasons->count;
    describe_memory(reasons, notes, machine);
    if (machine->repair_pending > 0) {
        list_add(reasons, "the repair of a memory channel or a TPC is pending: reset the GPU");
    }
    if (machine->reset_needed > 0) {
        list_add(reasons, "NVML says that the GPU needs a reset, or the node a reboot");
    }
    double margin_c = machine->slowdown_temperature_c - machine->temperature_c;
    if (margin_c <= NEARLY_TOO_HOT_C) {
        list_add(margin_c <= 0 ? reasons : notes,
                 "its temperature reached %.0f C, and the hardware slows down at %.0f C",
                 machine->temperature_c, machine->slowdown_temperature_c);
    }
    if (machine->power_limit_w < machine->default_power_limit_w) {
        list_add(notes, "its power limit is lowered to %.0f W from %.0f W", machine->power_limit_w,
                 machine->default_power_limit_w);
    }
    // Sound cards sit in narrow slots too, so only the link's rate or another card can fail it.
    if (machine->pcie_width < machine->pcie_max_width) {
        list_add(notes, "its PCIe link has %g lanes, below its maximum of %g", machine->pcie_width,
                 machine->pcie_max_width);
    }
    if (machine->pcie_generation < machine->pcie_max_generation) {
        list_add(notes, "its PCIe link runs at generation %g, below its maximum of %g",
                 machine->pcie_generation, machine->pcie_max_generation);
    }
    return reasons->count > earlier;
}

void note_unknown_status(List *notes, const Row *machine) {
    bool has_pcie = same_text(machine->level, "PCIe");
    const struct {
        const char *name;
        double figures;
    } topics[] = {
        {"ECC errors", machine->ecc_corrected + machine->ecc_uncorrected},
        {"row remapping", machine->remap_pending},
        {"temperature", machine->temperature_c + machine->slowdown_temperature_c},
        {"power limit", machine->power_limit_w + machine->default_power_limit_w},
        {"the link's maximum",
         has_pcie ? machine->pcie_max_generation + machine->pcie_max_width : 0},
    };
    Phrase names = no_phrase;
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        if (isnan(topics[i].figures)) {
            names = phrase("%s%s%s", names.text, *names.text ? ", " : "", topics[i].name);
        }
    }
    if (*names.text) {
        list_add(notes, "not checked, as NVML gave no figures: %s", names.text);
    }
}
