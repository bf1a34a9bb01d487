# The report made from the recorded runs.
