# Python cannot load a library that needs a sanitizer's runtime.
fake_core_module = shared_module(
  'core',
  'fake_launches.c',
  name_prefix: '_',
  dependencies: fake_core,
  override_options: ['b_sanitize=none'],
)

# The Python on PATH, which may be a virtual environment with NumPy or PyTorch.
users_python = find_program('python3')
foreach name : ['compare', 'interface', 'measure', 'patterns', 'save']
  test(
    'python-' + name,
    users_python,
    args: [files('with_package.py'), bench, fake_core_module, files('test_@0@.py'.format(name)), bench],
    env: {'CC': ' '.join(cc.cmd_array())},
    suite: 'host',
    timeout: 120,
  )
endforeach

if cuda_found
  test(
    'python-on-gpu',
    users_python,
    args: [files('with_package.py'), bench, core_module, files('test_on_gpu.py')],
    suite: 'gpu',
    is_parallel: false,
    timeout: 300,
  )
endif
