gpu_helpers = {'PYTHONPATH': meson.project_source_root() / 'tests/gpu'}
trial_benches = {
  'host': [executable('trial-bench', main_source, 'trials.c', 'on_fake.c', dependencies: fake_gpu), '256'],
}
if cuda_found
  objects = {}
  foreach name : ['on_gpu', 'hints']
    objects += {
      name: custom_target(
        input: name + '.cu',
        output: name + '.o',
        depfile: name + '.d',
        command: [nvcc_compile, kernel_args],
      ),
    }
  endforeach
  trials = executable('gpu-trial-bench', 'trials.c', objects['on_gpu'], dependencies: membench, link_language: 'c')
  trial_benches += {'gpu': [trials, '256,4Mi']}
  order_bench = executable('order-bench', objects['hints'], dependencies: membench, link_language: 'c')
  test(
    'order',
    python,
    args: ['-B', files('test_order.py'), order_bench],
    env: gpu_helpers,
    suite: 'gpu-conditions',
    is_parallel: false,
  )
endif

foreach suite, trial : trial_benches
  test(
    'trials-on-' + suite,
    python,
    args: ['-B', files('test_trials.py'), trial[0]],
    env: gpu_helpers + {'TRIAL_COUNTS': trial[1]},
    suite: suite,
    is_parallel: suite == 'host',
    timeout: 300,
  )
endforeach
