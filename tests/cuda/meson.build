# Tests of the real kernels and experiments that need the toolkit, but no GPU.
real_gpu = declare_dependency(
  link_with: real_gpu_library,
  link_whole: experiments_library,
  include_directories: cupti_in_c,
  dependencies: [measure, cuda],
)
replaced_queries = declare_dependency(
  link_args: [
    '-Wl,--wrap=cudaGetDeviceCount,--wrap=cudaDeviceGetAttribute,--wrap=cudaMemGetInfo',
    '-Wl,--wrap=cudaGetDeviceProperties,--wrap=cudaGetDeviceProperties_v2',
  ],
)
unit_tests += {'cards': {'sources': files('test_cards.c'), 'dependencies': [real_gpu, replaced_queries]}}
unit_tests += {'expectations': {'sources': files('test_expectations.c'), 'dependencies': [real_gpu]}}
unit_tests += {'sweep': {'sources': files('test_sweep.c'), 'dependencies': [real_gpu]}}
if has_counters
  unit_tests += {'metrics': {'sources': files('test_metrics.c'), 'dependencies': [real_gpu]}}
endif

test('archs', python, args: ['-B', files('test_archs.py'), nvcc.full_path()], suite: 'host', timeout: 300)

instruction_tests = ['access_patterns', 'atomics', 'ptx', 'remedies', 'sass', 'textures', 'tiles']
foreach name : instruction_tests + ['built_in', 'without_gpu']
  test(
    name.replace('_', '-'),
    python,
    args: ['-B', files('test_@0@.py'.format(name)), bench],
    env: {'PYTHONPATH': meson.project_source_root() / 'tests/results'},
    suite: 'host',
    timeout: 300,
  )
endforeach

# For the generations that bench lacks, only the device code that the tests read is compiled: the
# PTX of the newest, and the machine code of these files.
read_as_sass = [
  'common/chase.cu',
  'constant/reads.cu',
  'global/atomics.cu',
  'global/in-flight.cu',
  'local/array.cu',
  'local/math.cu',
  'shared/atomics.cu',
  'shared/histogram.cu',
  'shared/ldmatrix.cu',
  'shared/reduce.cu',
  'shared/tensor-copy.cu',
  'texture/backproject.cu',
  'texture/formats.cu',
  'texture/search.cu',
  'texture/volume.cu',
]
other_sass_args = []
foreach arch : generations
  if arch not in gpu_archs
    other_sass_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
    other_ptx_arg = '-gencode=arch=compute_@0@,code=compute_@0@'.format(arch)
  endif
endforeach
if not get_option('test_other_archs') or other_sass_args == []
  subdir_done()
endif

fatbins = []
foreach source : own_kernel_sources
  if source.endswith('.cu')
    fatbins += custom_target(
      input: '../../kernels' / source,
      output: source.underscorify() + '.fatbin',
      depfile: source.underscorify() + '.d',
      command: [nvcc_command, kernel_args, '-fatbin', other_ptx_arg, source in read_as_sass ? other_sass_args : []],
    )
  endif
endforeach
other_archs = custom_target(input: fatbins, output: 'other-archs.fatbin', command: ['cat', '@INPUT@'], capture: true)
foreach name : instruction_tests
  test(
    name.replace('_', '-') + '-other-archs',
    python,
    args: ['-B', files('test_@0@.py'.format(name)), other_archs],
    suite: 'host',
    timeout: 300,
  )
endforeach
