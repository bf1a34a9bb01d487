measure_sources += files(
  'identity.c',
  'link_turn.c',
  'node.c',
  'progress.c',
  'recorder.c',
  'result_file.c',
  'supervisor.c',
  'worker.c',
  'worker_process.c',
)
