foreach name : ['csv', 'statistics', 'steps']
  unit_tests += {name: {'sources': files('test_@0@.c'.format(name)), 'dependencies': [results]}}
endforeach
unit_tests += {
  'damaged-files': {
    'sources': files('fuzz_results.c', 'test_damaged_files.c'),
    'dependencies': [results],
  },
}

foreach name : ['answers', 'charts', 'check', 'compare', 'files', 'findings', 'health', 'map', 'page', 'parameters', 'recorded', 'report_folder', 'short_form']
  test(
    'results-' + name,
    python,
    args: ['-B', files('test_@0@.py'.format(name)), bench],
    suite: 'host',
    timeout: 300,
  )
endforeach
