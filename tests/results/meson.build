# Tests of the results side.
