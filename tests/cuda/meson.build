# Tests of the real kernels and experiments that need the toolkit, but no GPU.
real_gpu = declare_dependency(
  link_with: real_gpu_library,
  include_directories: cupti_in_c,
  dependencies: [measure, cuda],
)
foreach name : ['descriptors', 'metrics']
  unit_tests += {name: {'sources': files('test_@0@.c'.format(name)), 'dependencies': [real_gpu]}}
endforeach
unit_tests += {
  'stream-shape': {
    'sources': files('../../bench/common/stream_shape.c', 'test_stream_shape.c'),
    'dependencies': [fake_gpu, cuda],
  },
}

foreach name : ['ptx', 'sass', 'without_gpu']
  test(
    name.replace('_', '-'),
    python,
    args: ['-B', files('test_@0@.py'.format(name)), bench],
    env: {'PYTHONPATH': meson.project_source_root() / 'tests/results'},
    suite: 'host',
    timeout: 300,
  )
endforeach
