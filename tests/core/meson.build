# The core on the fake GPU, with nothing of the suite.
fake_core = declare_dependency(
  sources: core_sources + core_support_sources + fake_meter_sources,
  include_directories: root,
  dependencies: libm,
)
unit_tests += {'core': {'sources': files('test_measure.c'), 'dependencies': [fake_core]}}

if cuda_found
  test('core-linking', python, args: [files('test_linking.py'), launch_example, own_example], suite: 'host')
  test('launch-example', python, args: [files('test_example.py'), launch_example], suite: 'gpu', is_parallel: false)
endif
