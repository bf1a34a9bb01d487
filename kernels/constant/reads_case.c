#include "kernels/constant/reads_case.h"

enum { ROUNDS = 4096 };

double set_up_reads(MbCase *c, TableReads reads, size_t table_bytes) {
    reads.table = mb_allocate_words(c, table_bytes, mb_seed(c));
    reads.table_words = (unsigned)(table_bytes / sizeof(uint32_t));
    reads.rounds = ROUNDS / (reads.from_constant ? reads.addresses : 1) | 1;
    reads.blocks = mb_device(c)->sm_count;
    *(TableReads *)mb_case_state(c) = reads;
    mb_allocate_checksum(c);
    return (double)reads.blocks * CONSTANT_THREADS * reads.rounds * CONSTANT_READS_PER_ROUND;
}

void prepare_reads(MbCase *c, cudaStream_t stream) {
    copy_table_to_constant(*(TableReads *)mb_case_state(c), stream);
}

MbKernel launch_reads_case(MbCase *c, cudaStream_t stream) {
    return launch_table_reads(*(TableReads *)mb_case_state(c), mb_output(c), stream);
}

void verify_reads(MbCase *c) {
    const TableReads *reads = mb_case_state(c);
    uint32_t warp_sum = 0;
    for (unsigned read = 0; read < reads->rounds * CONSTANT_READS_PER_ROUND; read++) {
        unsigned row = read * reads->row_words % reads->table_words;
        for (unsigned lane = 0; lane < MB_WARP_THREADS; lane++) {
            warp_sum += mb_input_word(mb_seed(c), row + lane % reads->addresses);
        }
    }
    mb_require_checksum(c, warp_sum * (CONSTANT_THREADS / MB_WARP_THREADS) * reads->blocks);
}

void expect_requests(MbCase *c) {
    const TableReads *reads = mb_case_state(c);
    double warp_reads = (double)reads->blocks * CONSTANT_THREADS / MB_WARP_THREADS * reads->rounds *
                        CONSTANT_READS_PER_ROUND;
    double requests =
        reads->from_constant ? mb_counter(c, "constant_requests") : mb_counter(c, "load_requests");
    mb_expect_near(c, "cache requests per warp read", requests / warp_reads,
                   reads->from_constant ? reads->addresses : 1, 0.02);
}
