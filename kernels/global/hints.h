#pragma once

#include <membench/random.h>
#include <membench/resources.h>

typedef enum { HINT_NONE, HINT_STREAMING, HINT_PRIORITIES } Hint;

// Each item of 16 bytes is copied from `in` to `out`. On the way, its first word chooses a word of
// the table, which is added to its last. If the stream is only read, `out` is a checksum of the
// items instead.
typedef struct {
    const void *in;
    void *out;
    const uint32_t *table;
    unsigned count, table_words;
    bool is_copied;
    float kept_share; // of the table, which HINT_PRIORITIES marks
} Lookups;

typedef struct {
    unsigned threads;
    unsigned items; // per thread: 1 or 2
} LookupShape;

// `window` holds for this launch alone, and may be NULL. HINT_PRIORITIES and a window need compute
// capability 8.0.
MB_EXTERN_C MbKernel launch_lookups(Lookups lookups, Hint hint,
                                    const struct cudaAccessPolicyWindow *window, LookupShape shape,
                                    cudaStream_t stream);

// For items that hold mb_input_word(seed), and a table that holds that of seed + 1.
MB_EXTERN_C MbMismatches check_lookups(Lookups lookups, uint32_t seed);
MB_EXTERN_C uint32_t expected_lookup_checksum(Lookups lookups, uint32_t seed);
