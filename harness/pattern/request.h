// One warp's request, and what the hardware makes of it.
#pragma once

#include "harness/support/text.h"

#include <membench/experiment.h>

// The chip on which all these rules were measured.
#define CONFIRMED_ON "Hopper (H100)"

enum { BANKS = 32, BANK_BYTES = 4, LINE_BYTES = BANKS * BANK_BYTES, MATRIX_ROW_BYTES = 16 };

typedef enum { IN_SHARED, IN_GLOBAL, IN_CONSTANT, IN_TEXTURE, SPACES } Space;
typedef enum { LOAD, STORE, ATOMIC, LDMATRIX, STMATRIX, OPERATIONS } Operation;

// Each ends with NULL.
extern const char *const space_names[SPACES + 1], *const operation_names[OPERATIONS + 1];

typedef struct {
    Space space;
    Operation op;
    unsigned bytes; // of each lane
} Access;

// False, with the reason, if no GPU has such an instruction.
bool check_access(Access access, Problem *problem);

// "4-byte loads from shared memory"
Phrase describe_access(Access access);

// Its cost lies in the SM alone, so it is measured by repeating single requests.
static inline bool is_on_chip(Access access) {
    return access.space == IN_SHARED || access.space == IN_CONSTANT;
}

// Atomics add, but where the hardware has only an exchange of that width.
static inline bool is_exchange(Access access) {
    return access.op == ATOMIC && access.bytes > (access.space == IN_SHARED ? 4 : 8);
}

typedef struct {
    Access access;
    unsigned lanes; // the first so many take part
    uint64_t addresses[MB_WARP_THREADS];
} Request;

// In wavefronts for shared memory, addresses for constant memory, and sectors for the others.
typedef struct {
    double actual, ideal;
    double lines; // of 128 bytes
} Cost;

Cost request_cost(const Request *request);
const char *cost_units(Space space);

// L1 looks up the sectors of so many neighbouring lanes together. For a texture that is few.
unsigned lanes_per_lookup(Access access);

bool has_equal_lanes(const Request *request); // two have the same address

// As a result file holds it: the space, the operation, the bytes, and each address.
const char *request_format(const Request *request);
bool request_parse(Request *request, const char *text);

// Which lane takes which word. In shared memory a row is a wavefront and a column is a bank.
// Elsewhere a row is a line.
typedef struct {
    uint64_t label;        // the wavefront's number, or the line's address
    uint32_t lanes[BANKS]; // a bit for each lane that takes the word
    bool is_waiting;       // it is not the first wavefront of its phase
} PictureRow;

typedef struct {
    PictureRow rows[MB_WARP_THREADS];
    size_t count;
} Picture;

Picture request_picture(const Request *request);
