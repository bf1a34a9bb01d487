project(
  'cuda-membench',
  'c',
  version: '0.2.0',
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
root = include_directories('.', 'include')
libm = cc.find_library('m', required: false)
configure_file(
  output: 'version.h',
  configuration: {'MEMBENCH_VERSION': '"v@0@"'.format(meson.project_version())},
)

plot_files = files(
  'plots/bars.gp',
  'plots/chart.gp',
  'plots/curves.gp',
  'plots/ending.html',
  'plots/heading.gp',
  'plots/page.css',
  'plots/panel.gp',
  'plots/style.gp',
)
subdir('harness')

# bench/ is listed from here: as a subdir() it would take the executable's name in the build folder.
main_source = files('bench/main.c')
result_command_sources = files(
  'bench/check.c',
  'bench/compare.c',
  'bench/dispatch.c',
  'bench/map.c',
  'bench/options.c',
  'bench/pattern.c',
  'bench/report.c',
)
gpu_command_sources = files(
  'bench/doctor.c',
  'bench/health.c',
  'bench/list.c',
  'bench/progress.c',
  'bench/run.c',
  'kernels/pattern/experiment.c',
  'kernels/pattern/off_chip.c',
  'kernels/pattern/on_chip.c',
  'kernels/pattern/ptx.c',
)

cuda_found = false
if get_option('cuda').allowed()
  subdir('toolkit')
endif

is_wheel = get_option('wheel')
program_folder = get_option('bindir')
if is_wheel
  subdir('python')
endif

if cuda_found
  subdir('library')
  subdir('kernels')
  bench = executable(
    'bench',
    link_whole: experiments_library,
    dependencies: membench,
    link_language: 'c',
    install: true,
    install_dir: program_folder,
    install_tag: is_wheel ? 'python-runtime' : 'runtime',
  )
  if is_wheel
    subdir_done()
  endif
  subdir('examples')
else
  bench = executable(
    'bench',
    main_source + result_command_sources + files('bench/no_gpu_commands.c'),
    dependencies: measure,
    install: true,
  )
endif
install_subdir('include/membench', install_dir: get_option('includedir'))

subdir('results')
subdir('tests')
