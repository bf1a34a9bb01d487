#pragma once

#include <membench/random.h>
#include <membench/resources.h>

typedef enum { BY_REFERENCE, AS_GRID_CONSTANT, INLINED } Passing;

enum { PARAMETER_THREADS = 8 << 20 };

// Each thread combines two words of a table that is a parameter of the kernel.
typedef struct {
    Passing passing;
    unsigned words; // 4, 16, 64 or 256
    uint32_t seed;
    uint32_t *results; // one per thread
} ParameterJob;

MB_EXTERN_C MbKernel launch_with_parameter(ParameterJob job, unsigned threads, cudaStream_t stream);
MB_EXTERN_C MbMismatches check_parameter_results(ParameterJob job);
