results_sources += files(
  'folders.c',
  'list.c',
  'memory.c',
  'problem.c',
  'statistics.c',
  'text.c',
  'utf8.c',
)
