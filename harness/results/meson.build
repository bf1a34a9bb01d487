results_library = static_library(
  'results',
  files(
    'caveats.c',
    'csv_write.c',
    'finding.c',
    'finding_winners.c',
    'levels.c',
    'memory_map.c',
    'ranking.c',
    'row.c',
    'rows.c',
    'statistics.c',
    'summary.c',
    'sweep.c',
    'sweep_table.c',
    'table.c',
    'wording.c',
  ),
  dependencies: support,
)
results = declare_dependency(link_with: results_library, dependencies: support)

# The commands that need nothing but this library.
result_command_sources = files('../../bench/result_commands.c')
