measure_sources += files(
  'axis.c',
  'descriptor.c',
  'input_order.c',
  'input_types.c',
  'inputs.c',
  'plan.c',
  'selection.c',
  'shapes.c',
  'validation.c',
)
