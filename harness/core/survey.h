// One pass over an output that finds all that verification asks about it. The GPU and the host run
// this same code, for C11 and CUDA.
#pragma once

#include <membench/random.h>

#include <math.h>
#include <string.h>

// NUMBERS are seeded, lie between -1 and 1, and have no byte of poison if they are MB_EXACT.
typedef enum { ZEROS, POISON, NUMBERS } Filling;

// What is at `memory`, or without it a filling.
typedef struct {
    const void *memory;
    Filling filling;
} Contents;

typedef struct {
    MbTolerance tolerance;
    size_t count;  // of elements
    size_t stride; // if not 0, each is one at random of so many
    Contents actual, expected;
    Contents start; // what `actual` held before the launch
} Survey;

typedef struct {
    size_t count, first;
} Found;

typedef struct {
    Found different; // from `expected`, by more than the tolerance
    Found poisoned;
    Found untouched;      // still as at the start, and still poison in `expected`
    size_t finite, blank; // the latter are poison, infinite, or a NaN as a GPU computes it
    double largest_error; // within the tolerance
    double distance;      // summed over the different ones that are finite
} Tally;

MB_HOST_DEVICE size_t element_bytes(MbElement element) {
    return element == MB_DOUBLE ? 8 : element == MB_FLOAT ? 4 : element == MB_EXACT ? 1 : 2;
}

MB_HOST_DEVICE uint64_t poison_bits(MbElement element) {
    return UINT64_MAX >> (64 - 8 * element_bytes(element));
}

// A sign, one of four exponents below 0, and a random fraction.
MB_HOST_DEVICE uint64_t number_bits(MbElement element, size_t index) {
    uint64_t random = mb_random_bits(0x5EED, index) & poison_bits(element);
    if (element == MB_EXACT) { // four such bytes are an ordinary float too
        return index % 4 == 3 ? (random & 0x80) | 0x3E : random & 0xFE;
    }
    int exponent_bits = element == MB_DOUBLE ? 11 : element == MB_HALF ? 5 : 8;
    int fraction_bits = 8 * (int)element_bytes(element) - 1 - exponent_bits;
    uint64_t all_exponents = ((uint64_t)1 << exponent_bits) - 1;
    uint64_t exponent = all_exponents / 2 - 1 - (random >> fraction_bits & 3);
    return (random & ~(all_exponents << fraction_bits)) | exponent << fraction_bits;
}

MB_HOST_DEVICE uint64_t bits_at(Contents contents, MbElement element, size_t index) {
    if (!contents.memory) {
        return contents.filling == NUMBERS  ? number_bits(element, index)
               : contents.filling == POISON ? poison_bits(element)
                                            : 0;
    }
    const uint8_t *bytes = (const uint8_t *)contents.memory + index * element_bytes(element);
    uint64_t bits = 0; // byte by byte, as an output need not be aligned
    for (size_t i = 0; i < element_bytes(element); i++) {
        bits |= (uint64_t)bytes[i] << 8 * i;
    }
    return bits;
}

MB_HOST_DEVICE void write_number(void *memory, MbElement element, size_t index) {
    uint64_t bits = number_bits(element, index);
    for (size_t i = 0; i < element_bytes(element); i++) {
        ((uint8_t *)memory)[index * element_bytes(element) + i] = (uint8_t)(bits >> 8 * i);
    }
}

MB_HOST_DEVICE double value_of_bits(uint64_t bits, MbElement element) {
    if (element == MB_EXACT) {
        return (double)bits;
    }
    if (element == MB_DOUBLE) {
        double number;
        memcpy(&number, &bits, sizeof number);
        return number;
    }
    uint32_t word = (uint32_t)(element == MB_FLOAT ? bits : bits << 16);
    if (element == MB_HALF) { // the same fields in a float, which is then 2^112 times too small
        word = (word & 0x80000000) | (word & 0x7FFF0000) >> 3;
        word |= (bits & 0x7C00) == 0x7C00 ? 0x7F800000 : 0;
    }
    float number;
    memcpy(&number, &word, sizeof number);
    return element == MB_HALF ? number * 0x1p112 : number;
}

MB_HOST_DEVICE void add_found(Found *to, Found more) {
    if (more.count && (!to->count || more.first < to->first)) {
        to->first = more.first;
    }
    to->count += more.count;
}

MB_HOST_DEVICE void note_if(bool holds, Found *found, size_t index) {
    Found one = {holds, index};
    add_found(found, one);
}

MB_HOST_DEVICE void survey_element(const Survey *survey, size_t index, Tally *tally) {
    MbTolerance tolerance = survey->tolerance;
    MbElement element = tolerance.element;
    if (survey->stride) {
        index = index * survey->stride + mb_random_bits(1, index) % survey->stride;
    }
    uint64_t bits = bits_at(survey->actual, element, index), poison = poison_bits(element);
    uint64_t expected_bits = bits_at(survey->expected, element, index);
    double a = value_of_bits(bits, element), b = value_of_bits(expected_bits, element);
    uint64_t start_bits = bits_at(survey->start, element, index);
    // A sum that nearly cancels is only as exact as its terms.
    double error = fabs(a - b), size = fmax(fabs(b), fabs(value_of_bits(start_bits, element)));
    if (isfinite(size) && !isnan(b) && error <= tolerance.absolute + tolerance.relative * size) {
        tally->largest_error = fmax(tally->largest_error, error);
    } else if (a != b && !(isnan(a) && isnan(b))) {
        note_if(true, &tally->different, index);
        tally->distance += isfinite(error) ? error : 0;
    }
    note_if(bits == poison, &tally->poisoned, index);
    note_if(expected_bits == poison && bits != poison && bits == start_bits, &tally->untouched,
            index);
    tally->finite += isfinite(a) ? 1 : 0;
    tally->blank += isinf(a) || (bits | 0x80008000) == UINT32_MAX ? 1 : 0;
}

MB_HOST_DEVICE void add_tally(Tally *to, const Tally *more) {
    add_found(&to->different, more->different);
    add_found(&to->poisoned, more->poisoned);
    add_found(&to->untouched, more->untouched);
    to->finite += more->finite;
    to->blank += more->blank;
    to->largest_error = fmax(to->largest_error, more->largest_error);
    to->distance += more->distance;
}
