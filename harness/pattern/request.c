#include "harness/pattern/request.h"

#include "harness/support/memory.h"

#include <inttypes.h>
#include <stdlib.h>

const char *const space_names[] = {"shared", "global", "constant", "texture", NULL};
const char *const operation_names[] = {"load", "store", "atomic", "ldmatrix", "stmatrix", NULL};

bool check_access(Access access, Problem *problem) {
    const char *op = operation_names[access.op];
    if (!access.bytes || access.bytes > 16 || access.bytes & (access.bytes - 1)) {
        return problem_set(problem, "an access has 1, 2, 4, 8 or 16 bytes, not %u", access.bytes);
    }
    if (access.op >= LDMATRIX && access.space != IN_SHARED) {
        return problem_set(problem, "%s works on shared memory only, not on %s memory", op,
                           space_names[access.space]);
    }
    if (access.op >= LDMATRIX && access.bytes != MATRIX_ROW_BYTES) {
        return problem_set(problem, "each lane of %s gives a row of 16 bytes, not %u", op,
                           access.bytes);
    }
    if (access.op != LOAD && access.space >= IN_CONSTANT) {
        return problem_set(problem, "%s memory is read-only: a kernel has no %s to it",
                           space_names[access.space], op);
    }
    return access.op != ATOMIC || access.bytes >= BANK_BYTES ||
           problem_set(problem,
                       "there is no integer atomic of %u byte%s. A kernel must work on the whole "
                       "word: give the word's index, and 4 bytes",
                       access.bytes, plural(access.bytes));
}

Phrase describe_access(Access access) {
    const char *space = space_names[access.space];
    if (access.op >= LDMATRIX) {
        return phrase("%s.x4 in shared memory", operation_names[access.op]);
    }
    const char *what = access.op == LOAD     ? "loads from"
                       : access.op == STORE  ? "stores to"
                       : is_exchange(access) ? "atomic exchanges in"
                                             : "atomic additions in";
    return phrase("%u-byte %s %s memory", access.bytes, what, space);
}

const char *cost_units(Space space) {
    return space == IN_SHARED ? "wavefronts" : space == IN_CONSTANT ? "addresses" : "sectors";
}

static bool lanes_pair_up(const Request *request, unsigned distance) {
    for (unsigned lane = 0; lane < MB_WARP_THREADS; lane++) {
        if (request->addresses[lane] != request->addresses[lane ^ distance]) {
            return false;
        }
    }
    return true;
}

// Shared memory serves a phase of neighbouring lanes together, and only those can collide.
// A phase moves 128 bytes. It serves twice the lanes where each pair of them loads one address.
static unsigned phase_lanes(const Request *request) {
    Access access = request->access;
    if (access.bytes <= BANK_BYTES) {
        return MB_WARP_THREADS;
    }
    bool is_paired = access.op == LOAD && (lanes_pair_up(request, 1) || lanes_pair_up(request, 2));
    return LINE_BYTES / access.bytes * (is_paired ? 2 : 1);
}

// The first lane from `first` on that has the same block of `bytes` as `lane`.
static unsigned first_sharer(const Request *request, unsigned first, unsigned lane,
                             unsigned bytes) {
    while ((request->addresses[first] ^ request->addresses[lane]) >= bytes) {
        first++;
    }
    return first;
}

// Gives each lane its wavefront, and returns their number. Lanes that want one word share it, but
// for atomics. A wide access is aligned, so its first bank stands for all of them.
static unsigned schedule(const Request *request, unsigned *wavefronts) {
    unsigned phase = phase_lanes(request), count = 0;
    for (unsigned first = 0; first < MB_WARP_THREADS; first += phase) {
        unsigned char taken[BANKS] = {0};
        unsigned begun = count;
        for (unsigned lane = first; lane < first + phase; lane++) {
            unsigned char *bank = &taken[request->addresses[lane] / BANK_BYTES % BANKS];
            unsigned sharer = !*bank || request->access.op == ATOMIC
                                  ? lane
                                  : first_sharer(request, first, lane, BANK_BYTES);
            wavefronts[lane] = sharer == lane ? begun + (*bank)++ : wavefronts[sharer];
            count = wavefronts[lane] >= count ? wavefronts[lane] + 1 : count;
        }
    }
    return count;
}

// Of `bytes` each, among the lanes from `first` to before `end`.
static unsigned count_blocks(const Request *request, unsigned first, unsigned end, unsigned bytes) {
    unsigned count = 0;
    for (unsigned lane = first; lane < end; lane++) {
        count += first_sharer(request, first, lane, bytes) == lane;
    }
    return count;
}

static void add_pass(Cost *cost, const Request *request, unsigned first, unsigned end) {
    unsigned bytes =
        count_blocks(request, first, end, request->access.bytes) * request->access.bytes;
    unsigned ideal = (bytes + MB_SECTOR_BYTES - 1) / MB_SECTOR_BYTES;
    cost->actual += count_blocks(request, first, end, MB_SECTOR_BYTES);
    cost->ideal += ideal;
}

// A pass takes one lane for each address, and leaves the others to the next.
static void add_passes_of_atomics(Cost *cost, Request left) {
    unsigned ideal = (left.lanes * left.access.bytes + MB_SECTOR_BYTES - 1) / MB_SECTOR_BYTES;
    while (left.lanes) {
        Request pass = left;
        add_pass(cost, &pass, 0, pass.lanes);
        left.lanes = 0;
        for (unsigned lane = 0; lane < pass.lanes; lane++) {
            if (first_sharer(&pass, 0, lane, pass.access.bytes) != lane) {
                left.addresses[left.lanes++] = pass.addresses[lane];
            }
        }
    }
    cost->ideal = ideal;
}

unsigned lanes_per_lookup(Access access) {
    return access.space != IN_TEXTURE ? MB_WARP_THREADS : access.bytes > 8 ? 4 : 8;
}

Cost request_cost(const Request *request) {
    Access access = request->access;
    if (access.space == IN_SHARED) {
        unsigned wavefronts[MB_WARP_THREADS];
        return (Cost){schedule(request, wavefronts),
                      (double)MB_WARP_THREADS / phase_lanes(request)};
    }
    if (access.space == IN_CONSTANT) {
        double reads = access.bytes > 8 ? 2 : 1; // no instruction reads more than 8 bytes
        return (Cost){reads * count_blocks(request, 0, request->lanes, access.bytes), reads};
    }
    Cost cost = {.lines = count_blocks(request, 0, request->lanes, LINE_BYTES)};
    if (access.op == ATOMIC) {
        add_passes_of_atomics(&cost, *request);
        return cost;
    }
    for (unsigned first = 0, step = lanes_per_lookup(access); first < request->lanes;
         first += step) {
        add_pass(&cost, request, first,
                 first + step < request->lanes ? first + step : request->lanes);
    }
    return cost;
}

bool has_equal_lanes(const Request *request) {
    return count_blocks(request, 0, request->lanes, request->access.bytes) < request->lanes;
}

const char *request_format(const Request *request) {
    Access access = request->access;
    char text[1024] = "";
    for (unsigned lane = 0; lane < request->lanes; lane++) {
        append_text(text, sizeof text, " %" PRIu64, request->addresses[lane]);
    }
    return pool_text("%s %s %u%s", space_names[access.space], operation_names[access.op],
                     access.bytes, text);
}

bool request_parse(Request *request, const char *text) {
    enum { SPACE, OP, BYTES, ADDRESSES };
    List words = list_split(text, " ");
    if (words.count <= ADDRESSES || words.count > ADDRESSES + MB_WARP_THREADS) {
        return false;
    }
    size_t space = list_find(&(List){(const char **)space_names, SPACES}, words.items[SPACE]);
    size_t op = list_find(&(List){(const char **)operation_names, OPERATIONS}, words.items[OP]);
    Access access = {(Space)space, (Operation)op, (unsigned)strtoul(words.items[BYTES], NULL, 10)};
    *request = (Request){access, (unsigned)(words.count - ADDRESSES)};
    bool ok = space < SPACES && op < OPERATIONS && check_access(access, &(Problem){""}) &&
              (space != IN_SHARED || request->lanes == MB_WARP_THREADS);
    for (unsigned lane = 0; ok && lane < request->lanes; lane++) {
        request->addresses[lane] = strtoull(words.items[ADDRESSES + lane], NULL, 10);
        ok = request->addresses[lane] % access.bytes == 0;
    }
    return ok;
}

Picture request_picture(const Request *request) {
    Picture picture = {0};
    unsigned rows[MB_WARP_THREADS];
    bool is_shared = request->access.space == IN_SHARED;
    picture.count = is_shared ? schedule(request, rows) : 0;
    for (unsigned lane = 0; lane < request->lanes; lane++) {
        uint64_t address = request->addresses[lane];
        if (!is_shared) {
            unsigned sharer = first_sharer(request, 0, lane, LINE_BYTES);
            rows[lane] = sharer == lane ? (unsigned)picture.count++ : rows[sharer];
        }
        PictureRow *row = &picture.rows[rows[lane]];
        row->label = is_shared ? rows[lane] + 1 : address - address % LINE_BYTES;
        row->is_waiting = is_shared && rows[lane] != rows[lane - lane % phase_lanes(request)];
        for (unsigned byte = 0; byte < request->access.bytes; byte += BANK_BYTES) {
            row->lanes[(address + byte) / BANK_BYTES % BANKS] |= 1U << lane;
        }
    }
    return picture;
}
