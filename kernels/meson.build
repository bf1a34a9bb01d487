# The built-in experiments, in the order in which they run. Each registers itself in NAME.c. Its
# kernels are in NAME.cu, or else among those that several share.
experiments = [
  'global/stream',
  'global/bandwidth',
  'global/latency',
  'global/sms',
  'global/in-flight',
  'global/few-sms',
  'global/reach',
  'global/compression',
  'global/stride',
  'global/pitch',
  'global/bloom',
  'global/atomics',
  'global/gather',
  'global/layout',
  'global/hints',
  'texture/search',
  'texture/interpolate',
  'texture/bandwidth',
  'texture/latency',
  'texture/locality',
  'texture/filter',
  'texture/formats',
  'texture/volume',
  'texture/backproject',
  'texture/fill',
  'texture/handoff',
  'local/sine',
  'local/cosine',
  'local/exp',
  'local/spill',
  'local/array',
  'local/parameters',
  'local/latency',
  'shared/banks',
  'shared/latency',
  'shared/transpose',
  'shared/staging',
  'shared/tensor-copy',
  'shared/ldmatrix',
  'shared/cluster',
  'shared/atomics',
  'shared/histogram',
  'shared/reduce',
  'constant/broadcast',
  'constant/bandwidth',
  'constant/latency',
  'sync/iterate',
  'sync/hazards',
  'sync/latency',
  'transfer/copy',
  'transfer/small',
  'transfer/overlap',
  'transfer/allocate',
  'cache/capacity',
  'cache/carveout',
  'cache/fetch',
  'cache/sharing',
  'cache/tlb',
  'health/sms',
  'health/memory', # last, as the driver takes a while to wipe all memory
]
shared_sources = [
  'cache/probe.cu',
  'cache/probe_case.c',
  'common/additions.cu',
  'common/chase.cu',
  'common/chase_case.c',
  'common/collisions.c',
  'common/copy.cu',
  'common/sm_census.cu',
  'common/sweep.cu',
  'common/sweep_case.c',
  'constant/reads.cu',
  'constant/reads_case.c',
  'global/sms_survey.c',
  'local/math.cu',
  'local/math_case.c',
  'shared/histogram_inputs.cu',
  'sync/neighbours.cu',
  'sync/stencil.cu',
  'sync/stencil_case.c',
  'texture/arrays.c',
  'texture/backproject_inputs.cu',
  'texture/interpolate_inputs.cu',
  'texture/volume_plan.c',
  'transfer/streams.c',
]
# These call CUB or Thrust, which take long to compile.
library_callers = [
  'global/gather_thrust.cu',
  'shared/histogram_cub.cu',
  'shared/reduce_cub.cu',
  'texture/interpolate_sort.cu',
  'texture/keys.cu',
  'texture/search_thrust.cu',
  'transfer/small_cub.cu',
]

own_kernel_sources = []
foreach name : experiments
  own_kernel_sources += name + '.c'
  own_kernel_sources += fs.exists(name + '.cu') ? name + '.cu' : []
endforeach
own_kernel_sources += shared_sources
kernel_sources = []
foreach source : own_kernel_sources + library_callers
  if source.endswith('.cu')
    kernel_sources += custom_target(
      input: source,
      output: source.underscorify() + '.o',
      depfile: source.underscorify() + '.d',
      command: [nvcc_compile, kernel_args],
    )
  else
    kernel_sources += files(source)
  endif
endforeach

# Nothing refers to an experiment, so it must be linked whole.
experiments_library = static_library('experiments', kernel_sources, include_directories: root, dependencies: cuda)
