# The real commands and harness on a fake GPU. Only the tests use it.
fake_meter_sources = files('fake.c', 'fake_counters.c', 'fake_gpu.c')
fake_library = static_library(
  'fake-gpu',
  gpu_command_sources + result_command_sources,
  fake_meter_sources + files('fake_device.c', 'fake_memory.c', 'fake_monitor.c', 'fake_pattern_kernels.c'),
  dependencies: measure,
)
fake_gpu = declare_dependency(link_whole: fake_library, dependencies: measure)
fake_bench = executable('fake-bench', main_source, 'fake_experiments.c', dependencies: fake_gpu)
user_bench = executable('user-bench', main_source, 'user_experiments.c', dependencies: fake_gpu)
search_bench = executable('search-bench', main_source, 'search_experiments.c', dependencies: fake_gpu)
health_bench = executable(
  'health-bench',
  main_source,
  ['health_experiments.c', 'fake_health_kernels.c'],
  ['../../kernels/health/sms.c', '../../kernels/health/memory.c'],
  dependencies: fake_gpu,
)
own_benches = {'card_memory': health_bench, 'health_run': health_bench, 'interface': user_bench, 'omitted': search_bench, 'searches': search_bench}

foreach name : [
  'baseline',
  'diagnostics',
  'evidence',
  'identity',
  'level',
  'number_file',
  'options',
  'plan',
  'sampling',
  'validation',
]
  unit_tests += {
    name.replace('_', '-'): {'sources': files('test_@0@.c'.format(name)), 'dependencies': [fake_gpu]},
  }
endforeach

# The real code for NVML and for opening a card, with stand-ins for what it calls.
unit_tests += {
  'monitor': {
    'sources': files('test_monitor.c', '../../harness/suite/monitor.c'),
    'dependencies': [results, declare_dependency(link_args: '-Wl,--wrap=dlopen,--wrap=dlsym')],
  },
}
if cuda_found
  replaced_opening = declare_dependency(
    link_with: real_gpu_library,
    link_args: [
      '-Wl,--wrap=cudaGetDeviceCount,--wrap=cudaGetDeviceProperties,--wrap=cudaGetDeviceProperties_v2',
      '-Wl,--wrap=cudaGetDriverEntryPointByVersion_ptsz,--wrap=cudaSetDevice,--wrap=cudaGetLastError',
      '-Wl,--wrap=cudaDeviceSynchronize,--wrap=compiled_sm_version,--wrap=meter_open_as_owner',
    ],
    dependencies: [measure, cuda],
  )
  unit_tests += {'opening': {'sources': files('test_opening.c'), 'dependencies': [replaced_opening]}}
endif

foreach name : ['card_memory', 'commands', 'conditions', 'failures', 'health_run', 'interface', 'map_run', 'measuring', 'omitted', 'output', 'patterns', 'searches', 'tables', 'unfinished']
  test(
    'measure-' + name,
    python,
    args: ['-B', files('test_@0@.py'.format(name)), own_benches.get(name, fake_bench)],
    env: {'PYTHONPATH': meson.project_source_root() / 'tests/results'},
    suite: 'host',
    timeout: 300,
  )
endforeach
