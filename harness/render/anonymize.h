// Takes out of result rows what would tell a stranger whose machines they are from.
#pragma once

#include "harness/data/result_set.h"

// Empties `host`, `uuid` and `pci_address`. Those, and paths, are replaced in labels, notes and
// other prose, and in `title`. Runs are labelled again, without their files' names. Returns the new
// title, which the set keeps.
const char *anonymize(ResultSet *set, const char *title);
