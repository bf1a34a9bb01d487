# `meson compile -C build plots` rewrites the manual's figures and charts from the recorded runs.
run_target('plots', command: [files('../scripts/figures.py'), bench])
