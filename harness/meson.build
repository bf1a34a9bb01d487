recorded_runs = files('../results/h200.csv', '../results/h100.csv')

# The chart scripts, the styles, the recorded runs and the kernels' source are built in, so that bench works
# from any folder.
assets = custom_target(
  'assets',
  input: [plot_files, 'results/legacy.csv', '../python/membench/_spatter.py'],
  output: 'assets.c',
  command: [find_program('python3'), files('support/embed.py'), '@OUTPUT@', '@INPUT@', '--runs', recorded_runs, '--kernels', meson.project_source_root() / 'kernels'],
  depfile: 'assets.c.d',
)

# All that reads result files or predicts. It needs only a C compiler.
results_sources = files(
  'answers/answer.c',
  'answers/comparison.c',
  'answers/contests.c',
  'answers/curves.c',
  'answers/own_wording.c',
  'answers/parts.c',
  'answers/plateaus.c',
  'answers/script.c',
  'answers/side_by_side.c',
  'map/memory_map.c',
  'map/parameters.c',
  'pattern/expression.c',
  'pattern/parser.c',
  'pattern/pattern.c',
  'pattern/prediction.c',
  'pattern/recorded.c',
  'pattern/request.c',
  'pattern/tile.c',
  'pattern/tile_reader.c',
  'render/chart.c',
  'render/chart_axis.c',
  'render/chart_plan.c',
  'render/comparison_output.c',
  'render/evidence.c',
  'render/hierarchy.c',
  'render/map_output.c',
  'render/markup.c',
  'render/page.c',
  'render/pattern_output.c',
  'render/report.c',
  'render/request_picture.c',
  'render/result_tables.c',
  'render/source.c',
  'render/summary.c',
  'render/table.c',
  'render/tile_output.c',
  'render/verdict_output.c',
  'results/anonymize.c',
  'results/csv.c',
  'results/meaning.c',
  'results/migration.c',
  'results/packed_runs.c',
  'results/result_set.c',
  'results/rows.c',
  'results/sweep.c',
  'results/wording.c',
  'support/fields.c',
  'support/files.c',
  'support/memory.c',
  'support/statistics.c',
  'support/steps.c',
  'support/text.c',
  'table/numbers.c',
  'table/read_npy.c',
  'table/read_text.c',
  'verdict/fleet.c',
  'verdict/limits.c',
  'verdict/machine.c',
  'verdict/slowness.c',
  'verdict/verdict.c',
)
results_library = static_library('results', results_sources, assets, include_directories: root)
results = declare_dependency(
  link_with: results_library,
  include_directories: root,
  dependencies: [libm, dependency('threads')],
)

core_sources = files('core/diagnostics.c', 'core/match.c', 'core/measure.c', 'core/sampler.c')
core_support_sources = files('support/statistics.c', 'support/text.c')

# Nothing here includes a CUDA header, so the tests can link it to a fake GPU.
measure_sources = files(
  'suite/audit.c',
  'suite/baseline.c',
  'suite/batch.c',
  'suite/case.c',
  'suite/level.c',
  'suite/measurement.c',
  'suite/memory.c',
  'suite/outputs.c',
  'suite/point.c',
  'suite/step_search.c',
  'suite/timing.c',
  'suite/verification.c',
  'suite/axis.c',
  'suite/descriptor.c',
  'suite/identity.c',
  'suite/inputs.c',
  'suite/plan.c',
  'suite/recorder.c',
  'suite/result_file.c',
  'suite/selection.c',
  'suite/supervisor.c',
  'suite/validation.c',
  'suite/worker.c',
)
measure_library = static_library('measure', core_sources + measure_sources, dependencies: results)
measure = declare_dependency(link_with: measure_library, dependencies: results)

cupti_in_c = include_directories('core/cuda/c_include')
counter_sources = files('core/cuda/counters.c', 'core/cuda/metrics.c')
no_counter_sources = files('core/cuda/no_counters.c')
meter_sources = files('core/cuda/meter.c')
real_gpu_sources = files('core/cuda/device.c', 'suite/monitor.c', '../library/resources.c')
