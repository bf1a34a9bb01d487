// Gives the rows of earlier releases the columns and flags that were added since.
#pragma once

#include "harness/data/row.h"

// The text lives as long as the program.
void supply_declarations(Row *row);
