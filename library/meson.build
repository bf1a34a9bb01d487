# libmembench.a: the core, and the suite with all of bench's commands but no experiment.
objects = {}
foreach name, source : {
  'kernels': '../harness/core/cuda/kernels.cu',
  'off_chip': '../kernels/pattern/off_chip.cu',
  'on_chip': '../kernels/pattern/on_chip.cu',
  'random': 'random.cu',
}
  objects += {
    name: custom_target(
      input: source,
      output: name + '.o',
      depfile: name + '.d',
      command: [nvcc_compile, kernel_args],
    ),
  }
endforeach
meter_library = static_library(
  'meter',
  meter_sources + (has_counters ? counter_sources : no_counter_sources),
  objects['kernels'],
  c_args: '-DCUPTI_FOLDER="@0@"'.format(get_option('cupti_dir') != '' ? get_option('cupti_dir') : cupti_lib),
  include_directories: [root, cupti_in_c],
  dependencies: cuda,
)
real_gpu_library = static_library(
  'real-gpu',
  result_command_sources + gpu_command_sources + real_gpu_sources,
  [objects['off_chip'], objects['on_chip'], objects['random']],
  link_whole: meter_library,
  dependencies: [measure, cuda],
)
core_library = static_library('core', core_sources + core_support_sources, include_directories: root)

# Two objects, in which only the mb_ names are global. A user's own names then cannot clash with the
# harness's, and a built-in experiment that reached past the interface would not link. The suite has
# its own copy of the core, so a program that uses only <membench/measure.h> links nothing else.
core_names = [
  'mb_close',
  'mb_count',
  'mb_error',
  'mb_gpu',
  'mb_match',
  'mb_open',
  'mb_rotation_count',
  'mb_set_stream',
  'mb_stop',
  'mb_time',
  'mb_time_floor',
]
only_core = []
all_but_core = ['--wildcard']
foreach name : core_names
  only_core += '--keep-global-symbol=' + name
  all_but_core += '--keep-global-symbol=!' + name
endforeach
objcopy = run_command(cc.cmd_array(), '-print-prog-name=objcopy', check: true).stdout().strip()
sealed = {}
foreach name, part : {
  'core': [[core_library, meter_library], only_core],
  'suite': [[real_gpu_library, measure_library, results_library], all_but_core + '--keep-global-symbol=mb_*'],
}
  joined = custom_target(
    input: part[0],
    output: name + '-joined.o',
    command: [
      cc.cmd_array(),
      ['-r', '-nostdlib', '-Wl,--force-group-allocation,--whole-archive', '@INPUT@', '-o', '@OUTPUT@'],
    ],
  )
  sealed += {name: custom_target(input: joined, output: name + '.o', command: [objcopy, part[1], '@INPUT@', '@OUTPUT@'])}
endforeach
membench_library = static_library(
  'membench',
  [main_source, sealed['core'], sealed['suite']],
  include_directories: root,
  install: true,
)
membench = declare_dependency(link_with: membench_library, include_directories: root, dependencies: [cuda, libm])

# For the Python package. Its CUDA runtime is its own, and hidden from the framework's.
core_module = shared_module(
  'core',
  sealed['core'],
  name_prefix: '_',
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,--no-undefined'],
  dependencies: [cuda, libm],
  link_language: 'c',
  install: is_wheel,
  install_dir: program_folder,
  install_tag: 'python-runtime',
)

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
