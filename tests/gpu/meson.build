# Tests that need a GPU. Without one they exit 77, and show as skipped.
