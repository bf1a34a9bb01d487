trial_benches = {
  'host': [executable('trial-bench', main_source, 'trials.c', 'on_fake.c', dependencies: fake_gpu), '256'],
}
if cuda_found
  on_gpu = custom_target(
    input: 'on_gpu.cu',
    output: 'on_gpu.o',
    depfile: 'on_gpu.d',
    command: [nvcc_compile, kernel_args],
  )
  trial_benches += {
    'gpu': [executable('gpu-trial-bench', 'trials.c', on_gpu, dependencies: membench, link_language: 'c'), '256,4Mi'],
  }
endif

foreach suite, trial : trial_benches
  test(
    'trials-on-' + suite,
    python,
    args: ['-B', files('test_trials.py'), trial[0]],
    env: {'PYTHONPATH': meson.project_source_root() / 'tests/gpu', 'TRIAL_COUNTS': trial[1]},
    suite: suite,
    is_parallel: suite == 'host',
    timeout: 300,
  )
endforeach
