// What experiments declare, for the rows of files that were written before there were columns for
// it.
#pragma once

#include "harness/data/row.h"

// Does nothing to a row that has its quantity. The text lives as long as the program.
void supply_declarations(Row *row);
