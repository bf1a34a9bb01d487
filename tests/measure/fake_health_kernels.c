// Stands in for kernels/health/*.cu, under the real descriptors. On the faulty card:
//
//   FAKE_STUCK_BIT      this bit of the memory always reads as FAKE_STUCK_AT
//   FAKE_FLIPPED_BIT    this bit is wrong once, in the FAKE_FLIPPED_READ-th read of it
//   FAKE_ALIASED_BYTE   this byte's cell is also the one that lies 4 GiB further on
//   FAKE_RESIDENT_MIB   all memory beyond so much is served by the host
//   FAKE_WRONG          the SM tests that it matches read a wrong bit
//   FAKE_STUCK_LOAD     this bit of the first word that an SM loads always reads as FAKE_STUCK_AT
//   FAKE_LOW_CLOCK      the SM tests that it matches run at half the clock
//
// On all cards, %smid skips a number after each FAKE_SM_GAP SMs.
#include "kernels/common/sm_census.h"
#include "kernels/health/memory.h"
#include "kernels/health/sms.h"
#include "tests/measure/fake.h"

#include <limits.h>

enum { CELL_BITS = sizeof(Cell) * CHAR_BIT, MOST_RECORDS = 64 };
static const size_t ALIAS_CELLS = 4 * MB_GIB / sizeof(Cell);

// The fake's allocations have no room, so what is on the GPU is kept here, by its address.
typedef struct {
    const void *address;
    Faults faults;
    SmReport report;
} Record;

static Record *record_at(const void *address) {
    static Record records[MOST_RECORDS];
    static size_t count;
    for (size_t i = 1; i <= MOST_RECORDS; i++) {
        if (records[(count - i) % MOST_RECORDS].address == address) {
            return &records[(count - i) % MOST_RECORDS];
        }
    }
    Record *record = &records[count++ % MOST_RECORDS];
    *record = (Record){address};
    return record;
}

// The one cell that a fault touches is all the memory that there is.
static Cell faulty_cell;

static size_t faulty_bit(void) {
    double aliased_bit = CHAR_BIT * fake_fault("FAKE_ALIASED_BYTE", 0);
    return (size_t)fake_fault("FAKE_STUCK_BIT", fake_fault("FAKE_FLIPPED_BIT", aliased_bit));
}

static bool holds(Region region, size_t index) {
    return index * sizeof(Cell) - region.first < region.bytes;
}

void launch_pattern_write(Region region, TestPattern pattern, MbStream stream) {
    (void)stream;
    size_t index = faulty_bit() / CELL_BITS;
    fake_event("write pattern %u at %zu of %zu bytes", pattern.number, region.first, region.bytes);
    if (holds(region, index)) {
        faulty_cell = pattern_cell(pattern, index);
    }
    if (fake_fault("FAKE_ALIASED_BYTE", 0) && holds(region, index + ALIAS_CELLS)) {
        faulty_cell = pattern_cell(pattern, index + ALIAS_CELLS);
    }
}

void clear_faults(Faults *faults) {
    record_at(faults)->faults = (Faults){0, ULLONG_MAX};
}

static Cell read_faulty_cell(void) {
    static int reads;
    Cell cell = faulty_cell;
    uint64_t *word = faulty_bit() % CELL_BITS < 64 ? &cell.low : &cell.high;
    uint64_t bit = (uint64_t)1 << faulty_bit() % 64;
    if (fake_fault("FAKE_STUCK_BIT", 0)) {
        *word = fake_number("FAKE_STUCK_AT", 0) ? *word | bit : *word & ~bit;
    }
    if (fake_fault("FAKE_FLIPPED_BIT", 0) && ++reads == fake_number("FAKE_FLIPPED_READ", 1)) {
        *word ^= bit;
    }
    return cell;
}

MbKernel launch_pattern_check(Region region, TestPattern pattern, Faults *faults, MbStream stream) {
    (void)stream;
    size_t index = faulty_bit() / CELL_BITS;
    fake_event("check region %zu", region.first / region.bytes);
    if (holds(region, index)) {
        Faults *found = &record_at(faults)->faults;
        Cell actual = read_faulty_cell(), expected = pattern_cell(pattern, index);
        for (size_t bit = 0; bit < CELL_BITS; bit++) {
            uint64_t wrong = bit < 64 ? actual.low ^ expected.low : actual.high ^ expected.high;
            if (wrong >> bit % 64 & 1 && !found->wrong_bits++) {
                found->first_bit = index * CELL_BITS + bit;
            }
        }
    }
    double end_mib = (double)(region.first + region.bytes) / MB_MIB;
    bool has_spilled = end_mib > fake_fault("FAKE_RESIDENT_MIB", end_mib);
    return fake_move((double)region.bytes, has_spilled ? 25 : 3600);
}

Faults download_faults(const Faults *faults) {
    return record_at(faults)->faults;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the real one writes
void fill_sm_inputs(uint32_t *inputs, size_t words, uint32_t seed) {
    (void)inputs, (void)words, (void)seed;
}

void clear_sm_report(SmReport *report) {
    record_at(report)->report = (SmReport){0};
}

void clear_sm_claims(SmReport *report, MbStream stream) {
    (void)stream;
    record_at(report)->report.claims = 0;
}

const SmCensus *sm_census(void) {
    enum { SMS = 100 };
    static SmCensus census;
    unsigned gap = (unsigned)fake_number("FAKE_SM_GAP", SMS);
    for (unsigned sm = 0; sm < SMS; sm++) {
        census.has_id[sm + sm / gap] = true;
    }
    return &census;
}

// Sound SMs differ by a tenth. FAKE_IDLE matches those to which no block comes.
MbKernel launch_sm_test(SmTest test, MbStream stream) {
    (void)stream;
    SmReport *report = &record_at(test.report)->report;
    fake_event("test SM %u %s", test.sm, (const char *[]){"shared", "l1", "l2"}[test.path]);
    report->claims = sm_census()->has_id[test.sm] && !fake_strikes("FAKE_IDLE");
    report->wrong_bits |= fake_strikes("FAKE_WRONG") ? 0x400 : 0;
    int stuck = (int)fake_fault("FAKE_STUCK_LOAD", -1);
    if (stuck >= 0 && test.path != THROUGH_SHARED) {
        uint32_t stuck_word = fake_number("FAKE_STUCK_AT", 0) ? UINT32_MAX : 0;
        report->wrong_bits |=
            (sm_input_word(test.seed, test.first_word) ^ stuck_word) & 1U << stuck;
    }
    unsigned slowdown = fake_strikes("FAKE_LOW_CLOCK") ? 2 : 1;
    report->cycles += (unsigned)fake_fault("FAKE_CLOCK_MHZ", 2000);
    report->nanoseconds += 1000ULL * slowdown;
    return fake_move((double)test.bytes * test.rounds * slowdown, 100 + test.sm % 11);
}

SmReport download_sm_report(const SmReport *report) {
    return record_at(report)->report;
}
