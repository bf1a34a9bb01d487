# The core on the fake GPU, with nothing of the suite.
fake_core = declare_dependency(
  sources: core_sources + core_support_sources + fake_meter_sources,
  include_directories: root,
  dependencies: libm,
)
unit_tests += {'core': {'sources': files('test_measure.c'), 'dependencies': [fake_core]}}
