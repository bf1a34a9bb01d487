# `meson compile -C build plots` redraws report/. A user's own runs land here too, and stay out of it.
run_target(
  'plots',
  command: [bench, 'report', recorded_runs, '--out', meson.current_source_dir() / 'report'],
)
