project(
  'cuda-membench',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.1',
  default_options: ['buildtype=release', 'c_std=c11', 'warning_level=3'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wno-missing-field-initializers', # descriptors leave out what is zero
  language: 'c',
)
root = include_directories('.')
libm = cc.find_library('m', required: false)
configure_file(
  output: 'version.h',
  configuration: {'MEMBENCH_VERSION': '"v@0@"'.format(meson.project_version())},
)

subdir('harness/support')
subdir('plots')
subdir('harness/results')
subdir('harness/measure')

# An experiment NAME is bench/NAME.c and kernels/NAME.cu.
experiments = [
  'constant/reads',
  'global/bloom',
  'global/pitch',
  'global/stream',
  'global/stride',
  'local/array',
  'local/math',
  'shared/banks',
  'shared/cluster',
  'shared/staging',
  'shared/transpose',
  'spaces/bandwidth',
  'spaces/latency',
  'sync/hazards',
  'sync/iterate',
  'texture/filter',
  'texture/handoff',
  'texture/locality',
  'texture/search',
]

# bench/ is listed from here: as a subdir() it would take the executable's name in the build folder.
main_sources = files('bench/main.c') + result_command_sources
gpu_command_sources = files(
  'bench/cells.c',
  'bench/doctor.c',
  'bench/gpu_commands.c',
  'bench/list.c',
  'bench/number_file.c',
  'bench/run.c',
  'bench/run_options.c',
  'bench/user_table.c',
)

cuda_found = false
if get_option('cuda').allowed()
  subdir('toolkit')
endif

if cuda_found
  experiment_sources = files(
    'bench/common/checks.c',
    'bench/common/constant_level.c',
    'bench/common/stream_shape.c',
    'bench/experiments.c',
    'bench/sync/stencil_case.c',
    'bench/transfer/copy.c',
  )
  cuda_sources = [
    'harness/measure/cuda/helper_kernels.cu',
    'kernels/common/inputs.cu',
    'kernels/sync/stencil.cu',
    'kernels/texture/search_inputs.cu',
    'kernels/texture/search_thrust.cu',
  ]
  foreach name : experiments
    experiment_sources += files('bench' / name + '.c')
    cuda_sources += 'kernels' / name + '.cu'
  endforeach

  cuda_objects = []
  foreach source : cuda_sources
    cuda_objects += custom_target(
      input: source,
      output: source.underscorify() + '.o',
      depfile: source.underscorify() + '.d',
      command: [nvcc_compile, kernel_args],
    )
  endforeach

  real_gpu_library = static_library(
    'real-gpu',
    main_sources + gpu_command_sources + real_gpu_sources + experiment_sources + cuda_objects,
    include_directories: cupti_in_c,
    dependencies: [measure, cuda],
  )
  bench = executable(
    'bench',
    link_whole: real_gpu_library,
    dependencies: [measure, cuda],
    link_language: 'c',
    install: true,
  )
  subdir('examples')
else
  bench = executable(
    'bench',
    main_sources + files('bench/no_gpu_commands.c'),
    dependencies: results,
    install: true,
  )
endif
install_headers('include/membench/search.cuh', subdir: 'membench')

subdir('results')
subdir('tests')
