// Reads a tile's shape and accesses, and checks each lane's place.
#include "harness/pattern/tile.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_TILE_REQUESTS = 8192, MOST_UNASKED_LOOPS = 64 };

typedef struct {
    const Tile *tile;
    TileAccess *access;
    Expression row, column;
    unsigned threads;
} Reader;

typedef enum { INSIDE, OUTSIDE, FAULTY } Fit;

static Fit place_lane(const Reader *reader, uint64_t i, TilePlace *place, Problem *problem) {
    const Tile *tile = reader->tile;
    unsigned bytes = reader->access->access.bytes, elements = bytes / tile->element_bytes;
    int64_t variables[VARIABLES], row, column = 0;
    set_variables((Grid){reader->threads, MOST_LOOPS}, i, variables);
    const char *fault = expression_evaluate(&reader->row, variables, &row);
    fault = fault ? fault : expression_evaluate(&reader->column, variables, &column);
    bool is_outside = !fault && (row < 0 || column < 0 || row >= tile->rows ||
                                 column > (int64_t)tile->columns - elements);
    *place = (TilePlace){(uint32_t)row, (uint32_t)column};
    if (!fault && !is_outside && column % elements == 0) {
        return INSIDE;
    }
    Phrase cause = row < 0 || column < 0 ? phrase("is negative")
                   : is_outside
                       ? phrase("does not fit the tile of %ux%u", tile->rows, tile->columns)
                       : phrase("is misaligned: %u bytes must start at a multiple of %u "
                                "columns",
                                bytes, elements);
    cause = fault ? phrase("%s", fault)
                  : phrase("has row %" PRId64 " and column %" PRId64 ", which %s", row, column,
                           cause.text);
    const Expression *named = expression_uses(&reader->row, VAR_K) ? &reader->row : &reader->column;
    problem_set(problem, "in %s, the access '%.200s' %s", name_lane(named, variables).text,
                reader->access->text, cause.text);
    return is_outside ? OUTSIDE : FAULTY;
}

static Fit add_request(const Reader *reader, unsigned warp, unsigned k, Problem *problem) {
    TileAccess *access = reader->access;
    access->requests = pool_grow(access->requests, access->request_count, sizeof *access->requests);
    Fit fit = INSIDE;
    for (unsigned lane = 0; fit == INSIDE && lane < MB_WARP_THREADS; lane++) {
        fit = place_lane(reader, k * reader->threads + warp * MB_WARP_THREADS + lane,
                         &access->requests[access->request_count][lane], problem);
    }
    access->request_count += fit == INSIDE;
    return fit;
}

static bool uses(const Reader *reader, Variable variable) {
    return expression_uses(&reader->row, variable) || expression_uses(&reader->column, variable);
}

static bool add_requests(const Reader *reader, Grid grid, Problem *problem) {
    bool has_warps = uses(reader, VAR_WARP) || uses(reader, VAR_TID) || uses(reader, VAR_I);
    unsigned warps = has_warps ? reader->threads / MB_WARP_THREADS : 1;
    unsigned loops = grid.loops ? grid.loops : uses(reader, VAR_K) ? MOST_UNASKED_LOOPS : 1;
    TileAccess *access = reader->access;
    if (uses(reader, VAR_BLOCK) || (uses(reader, VAR_I) && loops > 1 && !grid.threads)) {
        return problem_set(problem,
                           "a tile belongs to one block, so the access '%.200s' cannot use block, "
                           "or i in a loop without --threads",
                           access->text);
    }
    Problem cause;
    for (unsigned k = 0; k < loops; k++) {
        for (unsigned warp = 0; warp < warps; warp++) {
            Fit fit = add_request(reader, warp, k, &cause);
            bool is_required = (!warp || grid.threads) && (!k || grid.loops);
            if (fit == FAULTY || (fit == OUTSIDE && is_required)) {
                *problem = cause;
                return false;
            }
            if (fit == OUTSIDE) {
                loops = warp ? loops : k;
                break;
            }
            access->warps = has_warps && warp >= access->warps ? warp + 1 : access->warps;
            access->loops = uses(reader, VAR_K) || grid.loops ? k + 1 : 0;
        }
    }
    return true;
}

// That of min(a,b) is not the one between ROW and COLUMN.
static char *find_outer_comma(char *text) {
    for (int depth = 0; *text && (*text != ',' || depth); text++) {
        depth += (*text == '(') - (*text == ')');
    }
    return *text ? text : NULL;
}

static bool read_access(Tile *tile, const char *text, Grid grid, Problem *problem) {
    TileAccess *access = &tile->accesses[tile->access_count++];
    *access = (TileAccess){make_printable(pool_text("%s", text)), {IN_SHARED}};
    char op[16], bytes[4], *copy = pool_text("%s", text);
    int length = 0;
    sscanf(copy, " %15[^: ] : %3[0-9] :%n", op, bytes, &length);
    char *comma = length ? find_outer_comma(copy + length) : NULL;
    if (!comma) {
        return problem_set(
            problem, "--access takes OP:BYTES:ROW,COLUMN, as in load:4:lane,warp, not '%.200s'",
            access->text);
    }
    *comma = '\0';
    while (operation_names[access->access.op] &&
           strcasecmp(op, operation_names[access->access.op]) != 0) {
        access->access.op++;
    }
    if (access->access.op == OPERATIONS) {
        return problem_unknown_name(problem, "operation", op, operation_names, OPERATIONS);
    }
    double width = 0;
    parse_count(bytes, &width);
    access->access.bytes = (unsigned)width;
    Reader reader = {tile, access, .threads = grid.threads ? grid.threads : MOST_THREADS};
    return check_access(access->access, problem) &&
           (access->access.bytes >= tile->element_bytes ||
            problem_set(problem, "the access '%.200s' is narrower than an element of %u bytes",
                        access->text, tile->element_bytes)) &&
           expression_parse(&reader.row, copy + length, problem) &&
           expression_parse(&reader.column, comma + 1, problem) &&
           add_requests(&reader, grid, problem);
}

static bool read_shape(Tile *tile, const char *shape, Problem *problem) {
    char digits[2][16], rest;
    double rows = 0, columns = 0;
    if (sscanf(shape, " %15[0-9] %*1[xX*] %15[0-9] %c", digits[0], digits[1], &rest) != 2 ||
        !parse_count(digits[0], &rows) || !parse_count(digits[1], &columns) || !rows || !columns) {
        return problem_set(problem, "a tile's shape is ROWSxCOLUMNS, as in 64x32, not '%.60s'",
                           shape);
    }
    double bytes = rows * columns * tile->element_bytes;
    if (bytes > MOST_SHARED_BYTES) {
        return problem_set(problem,
                           "the tile does not fit: it takes %s, and shared memory holds at most %s",
                           format_bytes(bytes).text, format_bytes(MOST_SHARED_BYTES).text);
    }
    tile->rows = (unsigned)rows;
    tile->columns = (unsigned)columns;
    return true;
}

bool tile_read(Tile *tile, const char *shape, PatternOptions options, const List *accesses,
               Problem *problem) {
    *tile = (Tile){.element_bytes = options.access.bytes};
    bool ok = patterns_begin(&(Patterns){0}, options, problem) &&
              read_shape(tile, shape, problem) &&
              ((accesses->count && accesses->count <= MOST_TILE_ACCESSES) ||
               problem_set(problem, "a tile needs 1 to %d of --access OP:BYTES:ROW,COLUMN",
                           MOST_TILE_ACCESSES));
    for (size_t i = 0, requests = 0; ok && i < accesses->count; i++) {
        ok = read_access(tile, accesses->items[i], options.grid, problem) &&
             ((requests += tile->accesses[i].request_count) <= MOST_TILE_REQUESTS ||
              problem_set(problem,
                          "the accesses make over %d requests, which is the limit. Give a smaller "
                          "--threads or --loop",
                          MOST_TILE_REQUESTS));
    }
    return ok;
}
