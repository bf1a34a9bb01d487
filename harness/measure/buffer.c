#include "harness/measure/buffer.h"

#include "harness/measure/gpu.h"
#include "harness/support/memory.h"

#include <stdlib.h>

void buffer_fill(Buffer buffer, MbElement element, Contents contents) {
    size_t count = buffer.bytes / element_bytes(element);
    int byte = contents.filling == ZEROS ? 0 : 0xFF;
    if (contents.memory) {
        gpu_copy(buffer.memory, contents.memory, buffer.bytes);
    } else if (!buffer.on_host && contents.filling != NUMBERS) {
        gpu_set_bytes(buffer.memory, byte, buffer.bytes);
    } else if (!buffer.on_host) {
        gpu_write_numbers(buffer.memory, element, count);
    } else {
        gpu_wait(); // an earlier launch may still be writing it
        memset(buffer.memory, byte, buffer.bytes);
        for (size_t i = 0; contents.filling == NUMBERS && i < count; i++) {
            write_number(buffer.memory, element, i);
        }
    }
}

// Returns the copy, which the caller frees.
static void *bring_to_host(Contents *contents, size_t bytes) {
    void *copy = contents->memory ? allocate_zeroed(bytes, 1) : NULL;
    if (copy) {
        gpu_copy(copy, contents->memory, bytes);
        contents->memory = copy;
    }
    return copy;
}

Tally buffer_survey(Buffer buffer, Survey survey) {
    survey.count = buffer.bytes / element_bytes(survey.tolerance.element) /
                   (survey.stride ? survey.stride : 1);
    survey.actual = (Contents){buffer.memory};
    if (!buffer.on_host) {
        return gpu_survey(&survey);
    }
    void *expected = bring_to_host(&survey.expected, buffer.bytes);
    void *start = bring_to_host(&survey.start, buffer.bytes);
    Tally tally = {0};
    for (size_t i = 0; i < survey.count; i++) {
        survey_element(&survey, i, &tally);
    }
    free(expected);
    free(start);
    return tally;
}

Tally buffer_sample(Buffer buffer, size_t *count) {
    size_t words = buffer.bytes / sizeof(float), stride = words / 4096 + 1;
    *count = words / stride;
    return buffer_survey(buffer, (Survey){{MB_FLOAT}, .stride = stride});
}

double element_at(const void *memory, MbElement element, size_t index) {
    size_t bytes = element_bytes(element);
    uint64_t bits = 0;
    gpu_copy(&bits, (const char *)memory + index * bytes, bytes);
    return value_of_bits(bits, element);
}
