measure_sources += files(
  'axis.c',
  'descriptor.c',
  'inputs.c',
  'plan.c',
  'selection.c',
  'shapes.c',
  'validation.c',
)
