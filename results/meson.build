# `meson compile -C build plots` redraws report/ from the runs in this folder.
run_target(
  'plots',
  command: [
    'sh',
    '-c',
    'exec "$0" report "$1"/*.csv --out "$1"/report',
    bench,
    meson.current_source_dir(),
  ],
)
