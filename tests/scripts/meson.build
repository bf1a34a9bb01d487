test('scripts-run', python, args: ['-B', files('test_run.py')], suite: 'host')
