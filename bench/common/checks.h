// What most experiments need: the harness's interface, seeded inputs, and the usual verdicts.
#pragma once

#include "harness/measure/cuda/resources.h"
#include "harness/measure/evidence.h"
#include "kernels/common/inputs.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

// Device memory filled with input_word(seed, index), or NULL if it does not fit.
void *allocate_input(Point *point, size_t bytes, uint32_t seed);

void declare_output(Case *trial, void *output, size_t bytes);

// Makes a set of checksum slots the case's output.
void declare_checksum(Case *trial);

// Skips the case if a block cannot have so much. Call it last in `describe`.
void require_shared_bytes(Case *trial, size_t bytes);

// Each fails the case unless its output is right.
void require_checksum(Case *trial, uint32_t expected);
void require_no_mismatch(Case *trial, Mismatches mismatches);

// Reports `error` as the case's max_error, and fails it if that is over `allowed`.
void require_error_within(Case *trial, double error, double allowed);

// Where the data is far larger than L2, all of the case's bytes must have crossed the DRAM pins.
void expect_dram_traffic(Case *trial, const Row *counted, size_t data_bytes);
