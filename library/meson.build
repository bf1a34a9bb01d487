# libmembench.a: the harness and all of bench's commands, without any experiment.
helper_objects = []
foreach name : ['../harness/core/cuda/kernels', '../harness/core/cuda/survey', 'random']
  helper_objects += custom_target(
    input: name + '.cu',
    output: '@BASENAME@.o',
    depfile: '@BASENAME@.d',
    command: [nvcc_compile, kernel_args],
  )
endforeach
real_gpu_library = static_library(
  'real-gpu',
  result_command_sources + gpu_command_sources + real_gpu_sources + helper_objects,
  has_counters ? counter_sources : no_counter_sources,
  c_args: '-DCUPTI_FOLDER="@0@"'.format(get_option('cupti_dir') != '' ? get_option('cupti_dir') : cupti_lib),
  include_directories: cupti_in_c,
  dependencies: [measure, cuda],
)

# One object in which only the mb_ names are global. A user's own names then cannot clash with the
# harness's, and a built-in experiment that reached past the interface would not link.
joined = custom_target(
  input: [real_gpu_library, measure_library, results_library],
  output: 'joined.o',
  command: [
    cc.cmd_array(),
    ['-r', '-nostdlib', '-Wl,--force-group-allocation,--whole-archive', '@INPUT@', '-o', '@OUTPUT@'],
  ],
)
objcopy = run_command(cc.cmd_array(), '-print-prog-name=objcopy', check: true).stdout().strip()
sealed = custom_target(
  input: joined,
  output: 'membench.o',
  command: [objcopy, '--wildcard', '--keep-global-symbol=mb_*', '@INPUT@', '@OUTPUT@'],
)
membench_library = static_library('membench', main_source, sealed, include_directories: root, install: true)
membench = declare_dependency(link_with: membench_library, include_directories: root, dependencies: [cuda, libm])

# nvcc adds the CUDA runtime itself, and takes no flags that are meant for the linker.
import('pkgconfig').generate(
  name: 'membench',
  description: 'Verifies, times and counts your own CUDA kernels',
  libraries: ['-L${libdir}', '-lmembench', '-lm', '-ldl'],
)

cmake_folder = get_option('libdir') / 'cmake/membench'
configure_file(
  input: 'membenchConfig.cmake.in',
  output: 'membenchConfig.cmake',
  configuration: {
    'TO_INCLUDE': run_command(
      find_program('python3'),
      '-c',
      'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
      get_option('prefix') / get_option('includedir'),
      get_option('prefix') / cmake_folder,
      check: true,
    ).stdout().strip(),
  },
  install_dir: cmake_folder,
)
configure_file(
  input: 'membenchConfigVersion.cmake.in',
  output: 'membenchConfigVersion.cmake',
  configuration: {'VERSION': meson.project_version()},
  install_dir: cmake_folder,
)
