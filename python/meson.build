# The package. bench and _core.so are installed into its folder, where it looks for them.
assert(cuda_found, 'The wheel needs CUDA, so it cannot be built with -Dcuda=disabled')
interpreter = import('python').find_installation(pure: false)
program_folder = interpreter.get_install_dir(subdir: 'membench')
install_subdir(
  'membench',
  install_dir: interpreter.get_install_dir(),
  install_tag: 'python-runtime',
  exclude_directories: '__pycache__',
)

# Where pip puts NVIDIA's CUPTI, which PyTorch brings along.
cuda_major = cuda_version.split('.')[0]
cupti_lib = '$ORIGIN/../nvidia' / (cuda_major == '12' ? 'cuda_cupti' : 'cu' + cuda_major) / 'lib'
