# Tests of the real kernels and experiments that need the toolkit, but no GPU.
real_gpu = declare_dependency(
  link_with: real_gpu_library,
  link_whole: experiments_library,
  include_directories: cupti_in_c,
  dependencies: [measure, cuda],
)
replaced_queries = declare_dependency(
  link_args: [
    '-Wl,--wrap=cudaGetDeviceCount,--wrap=cudaDeviceGetAttribute,--wrap=cudaMemGetInfo',
    '-Wl,--wrap=cudaGetDeviceProperties,--wrap=cudaGetDeviceProperties_v2',
  ],
)
unit_tests += {'cards': {'sources': files('test_cards.c'), 'dependencies': [real_gpu, replaced_queries]}}
unit_tests += {'expectations': {'sources': files('test_expectations.c'), 'dependencies': [real_gpu]}}
unit_tests += {'sweep': {'sources': files('test_sweep.c'), 'dependencies': [real_gpu]}}
if has_counters
  unit_tests += {'metrics': {'sources': files('test_metrics.c'), 'dependencies': [real_gpu]}}
endif

foreach name : ['access_patterns', 'atomics', 'built_in', 'ptx', 'sass', 'tiles', 'without_gpu']
  test(
    name.replace('_', '-'),
    python,
    args: ['-B', files('test_@0@.py'.format(name)), bench],
    env: {'PYTHONPATH': meson.project_source_root() / 'tests/results'},
    suite: 'host',
    timeout: 300,
  )
endforeach
