#include "kernels/global/sms_survey.h"

#include "kernels/common/sm_census.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static SmPlace places[MOST_SMS];
static bool is_surveyed;

Visit download_visit(MbCase *c, const Visit *visit) {
    Visit found = {0};
    cudaMemcpy(&found, visit, sizeof found, cudaMemcpyDeviceToHost);
    if (!found.claims) {
        mb_skip(c, "no block came to the SM");
    }
    return found;
}

static int ascending(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

// A clear gap among an SM's times divides the lines into near and far ones. Returns a bit for each
// far line.
static uint64_t find_far_lines(const Visit *visit, SmPlace *place) {
    const double least_gap = 1.15;
    const size_t fewest = ATOMIC_LINES / 16; // on either side
    uint32_t sorted[ATOMIC_LINES];
    memcpy(sorted, visit->atomic_cycles, sizeof sorted);
    qsort(sorted, ATOMIC_LINES, sizeof *sorted, ascending);
    size_t near = fewest;
    while (near < ATOMIC_LINES &&
           (sorted[near] < least_gap * sorted[near - 1] || near > ATOMIC_LINES - fewest)) {
        near++;
    }
    size_t middle_of_near = near / 2, middle_of_far = (near + ATOMIC_LINES) / 2;
    place->near_atomic_cycles = sorted[middle_of_near];
    place->far_atomic_cycles = near < ATOMIC_LINES ? (double)sorted[middle_of_far] : NAN;
    uint64_t far = 0;
    for (unsigned line = 0; line < ATOMIC_LINES; line++) {
        far |= (uint64_t)(visit->atomic_cycles[line] > sorted[near - 1]) << line;
    }
    return far;
}

// SMs of one partition find the same lines far away.
// False if a visit went wrong.
static bool find_partitions(MbCase *c, unsigned sm_count, Chain chain, Visit *visit) {
    uint64_t far_lines[MOST_SMS];
    unsigned partitions = 0;
    for (unsigned sm = 0; sm < sm_count; sm++) {
        launch_atomics_on(id_of_sm(mb_device(c), sm), chain, visit, NULL);
        Visit found = download_visit(c, visit);
        if (!found.claims) {
            return false;
        }
        for (unsigned line = 0; line < ATOMIC_LINES; line++) {
            if (!found.atomic_cycles[line]) {
                mb_fail(c, "wrong answer: an atomic on SM %u did not give the stored value", sm);
                return false;
            }
        }
        far_lines[sm] = find_far_lines(&found, &places[sm]);
        unsigned alike = 0;
        while (__builtin_popcountll(far_lines[alike] ^ far_lines[sm]) > ATOMIC_LINES / 8) {
            alike++;
        }
        places[sm].partition = alike < sm ? places[alike].partition : ++partitions;
    }
    return true;
}

static unsigned leader_of(const unsigned *leaders, unsigned sm) {
    while (leaders[sm] != sm) {
        sm = leaders[sm];
    }
    return sm;
}

// SMs that ever share a cluster are in one group.
static void find_cluster_groups(MbCase *c, unsigned sm_count) {
    enum { BLOCKS = 8400, LARGEST_CLUSTER = 8 }; // a multiple of every cluster's size
    unsigned leaders[MOST_SM_IDS], group_of[MOST_SM_IDS] = {0}, groups = 0; // by %smid
    unsigned *sms = mb_allocate_pinned(c, BLOCKS * sizeof *sms);
    for (unsigned id = 0; id < MOST_SM_IDS; id++) {
        leaders[id] = id;
    }
    for (unsigned size = 2; sms && size <= LARGEST_CLUSTER; size++) {
        bool ran = launch_cluster_census(BLOCKS, size, sms, NULL) &&
                   cudaStreamSynchronize(NULL) == cudaSuccess;
        for (unsigned block = 0; ran && block < BLOCKS; block++) {
            unsigned own = leader_of(leaders, sms[block] % MOST_SM_IDS),
                     first = leader_of(leaders, sms[block - block % size] % MOST_SM_IDS);
            leaders[own > first ? own : first] = own > first ? first : own;
        }
    }
    for (unsigned sm = 0; sm < sm_count; sm++) {
        unsigned leader = leader_of(leaders, id_of_sm(mb_device(c), sm) % MOST_SM_IDS);
        group_of[leader] = group_of[leader] ? group_of[leader] : ++groups;
        places[sm].cluster_group = group_of[leader];
    }
}

SmPlace place_of_sm(MbCase *c, unsigned sm, Chain chain, Visit *visit) {
    const MbDevice *device = mb_device(c);
    unsigned sm_count = device->sm_count < MOST_SMS ? device->sm_count : MOST_SMS;
    if (!is_surveyed) {
        for (unsigned i = 0; i < sm_count; i++) {
            places[i].cluster_group = NAN;
        }
        bool is_whole = find_partitions(c, sm_count, chain, visit);
        if (device->sm_version >= 90 && device->code_version >= 90) {
            find_cluster_groups(c, sm_count);
        }
        is_surveyed = is_whole && mb_fits(c);
    }
    return places[sm];
}
