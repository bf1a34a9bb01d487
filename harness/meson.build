recorded_runs = files('../results/h100.csv', '../results/h200.csv')

# What `bench check --reference` holds known models against.
reference = custom_target(
  input: recorded_runs,
  output: 'reference.csv',
  command: [find_program('python3'), files('data/reference.py'), '@OUTPUT@', '@INPUT@'],
)

# The chart scripts and styles are built in, so that bench reports from any folder.
assets = custom_target(
  'assets',
  input: [plot_files, 'data/legacy.csv', reference],
  output: 'assets.c',
  command: [find_program('python3'), files('support/embed.py'), '@OUTPUT@', '@INPUT@'],
)

# All that reads result files. It needs only a C compiler.
results_sources = []
subdir('analysis')
subdir('data')
subdir('render')
subdir('support')
results_library = static_library('results', results_sources, assets, include_directories: root)
results = declare_dependency(
  link_with: results_library,
  include_directories: root,
  dependencies: [libm, dependency('threads')],
)

# Nothing here includes a CUDA header, so the tests can link it to a fake GPU.
measure_sources = []
subdir('measure')
subdir('plan')
subdir('run')
measure_library = static_library('measure', measure_sources, dependencies: results)
measure = declare_dependency(link_with: measure_library, dependencies: results)

cupti_in_c = include_directories('cuda/c_include')
counter_sources = files('cuda/counters.c', 'cuda/cupti_library.c', 'cuda/metrics.c')
no_counter_sources = files('cuda/no_counters.c')
real_gpu_sources = files(
  'cuda/device_query.c',
  'cuda/gpu.c',
  'cuda/gpu_memory.c',
  'cuda/monitor.c',
  'cuda/resources.c',
)
