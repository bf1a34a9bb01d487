# Built as a user would build it: with only the installed header in sight.
search_example = executable(
  'search',
  custom_target(
    input: 'search.cu',
    output: 'search.o',
    depfile: 'search.d',
    command: [nvcc_compile, public_header_args],
  ),
  dependencies: [cuda, libm],
  link_language: 'c',
)
test('search-example', search_example, suite: 'gpu')

own_example = executable(
  'own',
  custom_target(
    input: 'own-kernel/own.cu',
    output: 'own.o',
    depfile: 'own.d',
    command: [nvcc_compile, public_header_args],
  ),
  dependencies: membench,
  link_language: 'c',
)

launch_example = executable(
  'time-a-launch',
  custom_target(
    input: 'time-a-launch.cu',
    output: 'time-a-launch.o',
    depfile: 'time-a-launch.d',
    command: [nvcc_compile, public_header_args],
  ),
  dependencies: membench,
  link_language: 'c',
)

# This one calls the kernels of texture/backproject.
phantom_example = executable(
  'phantom',
  custom_target(
    input: 'phantom.cu',
    output: 'phantom.o',
    depfile: 'phantom.d',
    command: [nvcc_compile, kernel_args],
  ),
  link_with: experiments_library,
  dependencies: [cuda, libm],
  link_language: 'c',
)
test('phantom-example', phantom_example, args: [meson.current_build_dir() / 'phantom.pgm'], suite: 'gpu')
