unit_tests += {'text': {'sources': files('test_text.c'), 'dependencies': [results]}}
