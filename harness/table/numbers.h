// Reads a user's numbers from a text or NumPy file (docs/search.md).
#pragma once

#include "harness/support/text.h"

#include <stddef.h>
#include <stdint.h>

#define ALL_COLUMNS INT32_MAX
#define OR_ALL_COLUMNS ", or use --column all if every number is wanted"
#define CHOOSE_COLUMNS "Pick one with --column N" OR_ALL_COLUMNS

// In the order of preference: the narrowest first, and exact integers before doubles.
typedef enum { AS_F32, AS_I32, AS_U32, AS_I64, AS_U64, AS_F64, NUMBER_TYPES } NumberType;
enum { INTEGER_TYPES = 1 << AS_I32 | 1 << AS_U32 | 1 << AS_I64 | 1 << AS_U64 };
extern const char *const number_type_names[NUMBER_TYPES];

typedef struct {
    const char *path;
    int column;  // from 1, from -1 on the right, or ALL_COLUMNS; 0 if the file must have only one
    size_t skip; // lines, or rows of an array
    bool is_companion;       // of another file. It may then have one column, whatever `column` is
    bool has_decimal_commas; // known from that file
    size_t most_numbers;
    unsigned types;        // that the numbers must fit: a bit for each NumberType
    const char *type_axis; // which asks for those
} NumberFileRequest;

typedef struct {
    double *values;        // finite
    uint64_t *integers;    // the same exactly, if an integer type fits them all
    size_t large_integers; // so many of those are rounded in `values`
    uint32_t *places;      // the line of each, or its row in an array
    size_t blurred;        // so many values equal the one before them only through rounding
    long double last;
    size_t count, column_count, comment_count, header_count;
    unsigned misfits; // the types that some number does not fit
    bool is_array, has_decimal_commas;
    char header[320]; // its first lines, to show the user
    Problem warning;  // if the file may have been meant otherwise
} Numbers;

// What is no number, or could be two different ones, is refused with its place in the file. Free
// the numbers either way.
bool number_file_read(const NumberFileRequest *request, Numbers *numbers, Problem *problem);
void numbers_free(Numbers *numbers);

// Its parts: a reader per format, and their way to add a number if the request allows it.
bool read_number_text(const char *text, size_t size, const NumberFileRequest *request,
                      Numbers *numbers, Problem *problem);
bool read_npy(const char *bytes, size_t size, const NumberFileRequest *request, Numbers *numbers,
              Problem *problem);
bool numbers_add(Numbers *numbers, double value, long double exact, size_t place,
                 const NumberFileRequest *request, Problem *cause);
bool refuse_count(const NumberFileRequest *request, Problem *problem);

// The order of a user's table.

// A table runs up or down, or is shuffled. Any other disorder suggests that a count, a total or a
// second block was read with it, and is refused with its place.
bool check_order(const NumberFileRequest *request, const Numbers *numbers, Problem *problem);

bool is_ascending(const Numbers *numbers);
void sort_numbers(Numbers *numbers);

long double exact_number(const Numbers *numbers, size_t i);
