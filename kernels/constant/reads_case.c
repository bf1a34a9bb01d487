#include "kernels/constant/reads_case.h"

#include <string.h>

enum { ROUNDS = 4096 };
_Static_assert(ROUNDS / 2 % ROUNDS_PER_BARRIER == 0, "each shape ends on a barrier");

double set_up_reads(MbCase *c, ReadPath path, size_t table_bytes, unsigned addresses) {
    TableReads *reads = mb_case_state(c);
    size_t words = table_bytes / sizeof(uint32_t);
    *reads = (TableReads){
        .path = path,
        .table = path == CONSTANT_FIXED ? (void *)mb_allocate_floats(c, words, mb_seed(c))
                                        : mb_allocate_words(c, table_bytes, mb_seed(c)),
        .table_words = (unsigned)words,
        .addresses = addresses,
        .read_words = 1,
        .rounds = ROUNDS / (path == CONSTANT_BY_LANE ? addresses : 1) / 2 *
                  2, // fewer where each takes longer
        .blocks = mb_device(c)->sm_count,
    };
    mb_allocate_checksum(c);
    return (double)reads->blocks * CONSTANT_THREADS * reads->rounds * CONSTANT_READS_PER_ROUND;
}

// The same work, for one or two blocks per SM.
static TableReads shaped_reads(MbCase *c) {
    TableReads reads = *(const TableReads *)mb_case_state(c);
    reads.blocks *= mb_shape(c, "blocks_per_sm");
    reads.rounds /= mb_shape(c, "blocks_per_sm");
    return reads;
}

void prepare_reads(MbCase *c, cudaStream_t stream) {
    copy_table_to_constant(shaped_reads(c), stream);
}

MbKernel launch_reads_case(MbCase *c, cudaStream_t stream) {
    return launch_table_reads(shaped_reads(c), mb_output(c), stream);
}

static uint32_t sum_of_floats(TableReads reads) {
    float table[CONSTANT_BYTES / sizeof(float)], sum = 0;
    cudaMemcpy(table, reads.table, reads.table_words * sizeof(float), cudaMemcpyDeviceToHost);
    for (unsigned read = 0; read < reads.rounds * CONSTANT_READS_PER_ROUND; read++) {
        sum += table[read % reads.table_words];
    }
    uint32_t bits;
    memcpy(&bits, &sum, sizeof bits);
    return bits;
}

// The reads repeat after as many as the table has words, and the lanes after `addresses`.
static uint32_t sum_of_warp(TableReads reads, uint32_t seed) {
    unsigned row_words = reads.path <= CONSTANT_BY_LANE ? MB_WARP_THREADS : 1;
    unsigned count = reads.rounds * CONSTANT_READS_PER_ROUND, words = reads.table_words;
    uint32_t sum = 0;
    for (unsigned read = 0; read < words; read++) {
        unsigned times = count / words + (read < count % words);
        for (unsigned lane = 0; lane < reads.addresses; lane++) {
            unsigned lanes = (MB_WARP_THREADS - 1 - lane) / reads.addresses + 1;
            sum += times * lanes * mb_input_word(seed, read * row_words % words + lane);
        }
    }
    return sum;
}

void verify_reads(MbCase *c) {
    TableReads reads = shaped_reads(c);
    uint32_t warp_sum = reads.path == CONSTANT_FIXED ? sum_of_floats(reads) * MB_WARP_THREADS
                                                     : sum_of_warp(reads, mb_seed(c));
    mb_require_checksum(c, warp_sum * (CONSTANT_THREADS / MB_WARP_THREADS) * reads.blocks);
}

// Uniform loads and operands bypass the request counter. Each word still takes an instruction.
void expect_requests(MbCase *c) {
    const TableReads *reads = mb_case_state(c);
    double warp_reads = (double)reads->blocks * CONSTANT_THREADS / MB_WARP_THREADS * reads->rounds *
                        CONSTANT_READS_PER_ROUND;
    double requests =
        mb_counter(c, reads->path == GLOBAL_BY_LANE ? "load_requests" : "constant_requests") /
        warp_reads;
    const char *what = "cache requests per warp read";
    if (reads->path >= CONSTANT_UNIFORM && reads->path != CONSTANT_HIDDEN_SYNCED) {
        mb_expect_between(c, "instructions per warp read",
                          mb_counter(c, "instructions") / warp_reads, 1, 2.5);
        mb_expect_between(c, what, requests, 0, 0.51);
    } else if (reads->read_words > 1) {
        mb_expect_near(c, "cache requests per word that a warp reads", requests, 0.5, 0.02);
    } else {
        mb_expect_near(c, what, requests, reads->path == GLOBAL_BY_LANE ? 1 : reads->addresses,
                       0.02);
    }
}
