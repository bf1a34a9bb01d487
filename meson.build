project(
  'cuda-membench',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.1',
  default_options: ['buildtype=release', 'c_std=c11', 'warning_level=3'],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-Wshadow', '-Wstrict-prototypes', language: 'c')
root = include_directories('.')
libm = cc.find_library('m', required: false)
configure_file(
  output: 'version.h',
  configuration: {'MEMBENCH_VERSION': '"v@0@"'.format(meson.project_version())},
)

subdir('harness/support')
subdir('plots')
subdir('harness/results')

# bench/ is listed from here: as a subdir() it would take the executable's name in the build folder.
bench = executable(
  'bench',
  files('bench/main.c', 'bench/no_gpu_commands.c'),
  result_command_sources,
  dependencies: results,
  install: true,
)

subdir('results')
subdir('tests')
