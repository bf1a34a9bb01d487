results_library = static_library(
  'results',
  files('csv_write.c', 'row.c', 'statistics.c'),
  dependencies: support,
)
results = declare_dependency(link_with: results_library, dependencies: support)

# The commands that need nothing but this library.
result_command_sources = files('../../bench/result_commands.c')
