unit_tests += {'expressions': {'sources': files('test_expressions.c'), 'dependencies': [results]}}

foreach name : ['predictions', 'files', 'tiles', 'manual']
  test(
    'pattern-' + name,
    python,
    args: ['-B', files('test_@0@.py'.format(name)), bench],
    env: {'PYTHONPATH': meson.project_source_root() / 'tests/results', 'CC': ' '.join(cc.cmd_array())},
    suite: 'host',
    timeout: 120,
  )
endforeach
