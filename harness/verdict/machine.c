// A card's set-up and status.
#include "harness/verdict/checks.h"

#include "harness/results/meaning.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>

// How a card is built and set up, as far as its rows say.

static const struct {
    Column column;
    const char *name;
    Formatter format;
    double leeway; // drivers reserve different amounts of memory
} traits[] = {
    {NUMBER_COLUMN_OF(memory_bytes), "memory size", format_bytes, 0.02},
    {NUMBER_COLUMN_OF(sm_count), "SM count", format_whole, 0},
    {NUMBER_COLUMN_OF(dram_peak_gbs), "memory clock, as DRAM's peak in GB/s,", format_whole, 0.002},
    {NUMBER_COLUMN_OF(pcie_generation), "PCIe generation", format_whole, 0},
};

static int descending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a < b) - (a > b);
}

// The most that at least half of the rows have, of those that know. NaN if none does.
static double usual_number(Rows rows, Column column) {
    double *known = pool_zeroed(rows.count, sizeof *known);
    size_t count = 0;
    bool differ = false;
    for (size_t i = 0; i < rows.count; i++) {
        known[count] = row_number(rows.at[i], &column);
        differ |= known[count] > 0 && known[count] != known[0];
        count += known[count] > 0;
    }
    if (differ) {
        qsort(known, count, sizeof *known, descending);
    }
    return count ? known[(count - 1) / 2] : NAN;
}

Row machine_of(const Row *head, Rows run) {
    Row machine = *head;
    machine.pcie_width = usual_number(run, (Column)NUMBER_COLUMN_OF(pcie_width));
    machine.pcie_generation = usual_number(run, (Column)NUMBER_COLUMN_OF(pcie_generation));
    const Row *transfer = first_where(run, crosses_host_link);
    machine.level = transfer ? transfer->level : "PCIe";
    drop_placeholder_link(&machine, machine.level);
    return machine;
}

Row usual_machine(Rows machines) {
    Row blank = row_blank(), usual = machine_of(&blank, machines);
    for (size_t i = 0; i < COUNT_OF(traits); i++) {
        row_set_number(&usual, &traits[i].column, usual_number(machines, traits[i].column));
    }
    size_t on = 0, off = 0;
    for (size_t i = 0; i < machines.count; i++) {
        on += same_text(machines.at[i]->ecc, "on");
        off += same_text(machines.at[i]->ecc, "off");
    }
    usual.ecc = off > on ? "off" : on ? "on" : "";
    return usual;
}

void note_differences(List *notes, const Row *machine, const Row *usual, const char *others) {
    if (*machine->ecc && *usual->ecc && !same_text(machine->ecc, usual->ecc)) {
        list_add(notes, "its ECC is %s, against %s in %s", machine->ecc, usual->ecc, others);
    }
    for (size_t i = 0; i < COUNT_OF(traits); i++) {
        double own = row_number(machine, &traits[i].column),
               other = row_number(usual, &traits[i].column);
        if (fabs(own / other - 1) > traits[i].leeway) {
            list_add(notes, "its %s is %s, against %s in %s", traits[i].name,
                     traits[i].format(own).text, traits[i].format(other).text, others);
        }
    }
}

// Judges what NVML reported about a card.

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
