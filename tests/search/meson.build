# One test of <membench/search.cuh>, built by nvcc for the GPU and by the host's compiler for here.
header_test_args = ['--extended-lambda', '-I' + meson.project_source_root(), public_header_args]

on_gpu = custom_target(
  input: 'test_header.cu',
  output: 'on_gpu.o',
  depfile: 'on_gpu.d',
  command: [nvcc_compile, header_test_args],
)
test(
  'search-header',
  executable('search-header', on_gpu, dependencies: [cuda, libm], link_language: 'c'),
  suite: 'gpu',
  timeout: 120,
)

on_host = custom_target(
  input: 'test_header.cu',
  output: 'on_host.o',
  depfile: 'on_host.d',
  command: [
    [nvcc, '-x', 'c++', '-std=c++17', '-O1', '-Xcompiler=-Wall,-Wextra,-fPIC,-fno-strict-aliasing'],
    get_option('werror') ? ['-Xcompiler=-Werror'] : [],
    [header_test_args, '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '-c', '@INPUT@'],
  ],
)
test(
  'search-header-on-host',
  executable('search-header-on-host', on_host, link_args: '-lstdc++', dependencies: libm, link_language: 'c'),
  suite: 'host',
  timeout: 120,
)
