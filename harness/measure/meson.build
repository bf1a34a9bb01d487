# Nothing here includes a CUDA header, so the tests can link it to a fake GPU.
measure_library = static_library(
  'measure',
  files(
    'axis.c',
    'batch.c',
    'descriptor.c',
    'evidence.c',
    'holdings.c',
    'identity.c',
    'ledger.c',
    'level.c',
    'live_point.c',
    'measurement.c',
    'obstacles.c',
    'plan.c',
    'progress.c',
    'recorder.c',
    'result_file.c',
    'sampling.c',
    'selection.c',
    'supervisor.c',
    'timing.c',
    'worker.c',
  ),
  dependencies: results,
)
measure = declare_dependency(link_with: measure_library, dependencies: results)

cupti_sources = files('cuda/cupti_library.c', 'cuda/metrics.c')
cupti_in_c = include_directories('cuda/c_include')
real_gpu_sources = cupti_sources + files(
  'cuda/counters.c',
  'cuda/device_query.c',
  'cuda/gpu.c',
  'cuda/monitor.c',
  'cuda/resources.c',
)
