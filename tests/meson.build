python = import('python').find_installation()
cmocka = dependency('cmocka', method: 'pkg-config', required: false)

# Each entry: 'name': {'sources': files(...), 'dependencies': [...]}, and optionally 'args'.
unit_tests = {}

test('includes', python, args: ['-B', files('test_includes.py')], suite: 'host')

subdir('support')
subdir('results')
subdir('measure')
subdir('pattern')
subdir('core')
subdir('python')
subdir('scripts')
subdir('verify')
if cuda_found
  subdir('cuda')
  subdir('gpu')
  subdir('search')
endif

foreach name, unit : unit_tests
  if cmocka.found()
    program = executable(
      'test-' + name,
      unit['sources'],
      c_args: '-Wno-deprecated-declarations', # cmocka 2 deprecates what cmocka 1 has no other name for
      dependencies: [cmocka] + unit['dependencies'],
    )
    test(name, program, args: unit.get('args', []), suite: 'host', timeout: 120)
  else
    test(name, python, args: ['-c', 'print("needs cmocka"); raise SystemExit(77)'], suite: 'host')
  endif
endforeach
