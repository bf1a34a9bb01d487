support_library = static_library(
  'support',
  files('folders.c', 'list.c', 'memory.c', 'options.c', 'problem.c', 'text.c'),
  include_directories: root,
)
support = declare_dependency(
  link_with: support_library,
  include_directories: root,
  dependencies: libm,
)
