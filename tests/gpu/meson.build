# These need the GPU to themselves. Without one they are skipped.
test(
  'smoke',
  python,
  args: [files('test_smoke.py'), bench],
  suite: 'gpu',
  is_parallel: false,
  timeout: 300,
)

test(
  'own-kernel',
  python,
  args: [files('test_own_kernel.py'), own_example],
  suite: 'gpu',
  is_parallel: false,
  timeout: 120,
)

disguised_bench = executable(
  'bench-disguised',
  'disguise.c',
  main_source,
  link_whole: [experiments_library, real_gpu_library],
  link_args: [
    '-Wl,--wrap=gpu_open,--wrap=gpu_free_bytes,--wrap=launch_copy',
    '-Wl,--wrap=launch_pattern_write,--wrap=launch_sm_test,--wrap=launch_interpolation',
    '-Wl,--wrap=write_kernel,--wrap=launch_repetition',
  ],
  dependencies: [measure, cuda],
  link_language: 'c',
)

test(
  'health',
  python,
  args: [files('test_health.py'), disguised_bench],
  suite: 'gpu',
  is_parallel: false,
  timeout: 300,
)

test(
  'patterns',
  python,
  args: [files('test_patterns.py'), disguised_bench],
  env: {'PYTHONPATH': meson.project_source_root() / 'tests/pattern'},
  suite: 'gpu',
  is_parallel: false,
  timeout: 600,
)

# These take a while and fault a kernel on purpose, so they run only with --suite gpu-conditions.
add_test_setup('usual', exclude_suites: 'gpu-conditions', is_default: true)
test(
  'conditions',
  python,
  args: [files('test_conditions.py'), disguised_bench],
  suite: 'gpu-conditions',
  is_parallel: false,
  timeout: 600,
)
