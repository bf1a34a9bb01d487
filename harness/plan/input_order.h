// The order of a user's table.
#pragma once

#include "harness/data/number_file.h"

// A table runs up or down, or is shuffled. Any other disorder suggests that a count, a total or a
// second block was read with it, and is refused with its place.
bool check_order(const NumberFileRequest *request, const Numbers *numbers, Problem *problem);

bool is_ascending(const Numbers *numbers);
void sort_numbers(Numbers *numbers);

long double exact_number(const Numbers *numbers, size_t i);
