#include "harness/analysis/machine.h"

#include "harness/data/meaning.h"
#include "harness/data/wording.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>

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
    double *known = allocate_zeroed(rows.count, sizeof *known);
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
    double usual = count ? known[(count - 1) / 2] : NAN;
    free(known);
    return usual;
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
