# Finds the CUDA toolkit through its nvcc, so that compiler, headers and libraries belong together.
# Meson's own CUDA support is not used: in 1.0 it misses header changes and links cudart shared, and
# later versions can pair one toolkit's nvcc with another's libraries.
fs = import('fs')
nvcc = find_program(
  get_option('nvcc') != '' ? [get_option('nvcc')] : ['nvcc', '/usr/local/cuda/bin/nvcc'],
  required: false,
)
cuda_version = 'none'
if nvcc.found()
  cuda_version = run_command(nvcc, '--version', check: true).stdout().split(', V')[1].split()[0]
  cuda_found = cuda_version.version_compare('>=12.6')
endif
if not cuda_found
  assert(
    not get_option('cuda').enabled(),
    'The nvcc of CUDA 12.6 or later is needed (found: @0@). Put it on PATH, or name it with -Dnvcc=PATH. For report, compare and check alone, use -Dcuda=disabled'.format(
      cuda_version,
    ),
  )
  subdir_done()
endif

# nvcc prints its settings before it would compile.
nvcc_settings = run_command(nvcc, '--dryrun', '-x', 'cu', '-c', '/dev/null', check: true).stderr()
cuda_include = nvcc_settings.split('#$ INCLUDES="-I')[1].split('"')[0]
cuda_top = nvcc_settings.split('#$ TOP=')[1].split('\n')[0]
cuda_lib = cuda_include / '../lib'
cupti_include = cuda_include
cupti_lib = cuda_lib
if not fs.exists(cupti_include / 'cupti_range_profiler.h')
  cupti_include = cuda_top / 'extras/CUPTI/include'
  cupti_lib = cuda_top / 'extras/CUPTI/lib64'
endif
has_counters = fs.exists(cupti_include / 'cupti_range_profiler.h')
if not has_counters
  warning('Building without counters: they need CUDA 12.6.2 or later, with its CUPTI (cuda-cupti-dev)')
endif

# Here and in kernel_args, the default stream is the thread's own: the legacy one cannot be captured.
cuda = declare_dependency(
  compile_args: [
    ['-isystem', cuda_include, '-isystem', cupti_include],
    '-DCUDA_API_PER_THREAD_DEFAULT_STREAM',
  ],
  link_args: [
    cuda_lib / 'libcudart_static.a',
    '-lstdc++',
    '-ldl',
    '-lrt',
  ],
  dependencies: dependency('threads'),
)

# Code for x.0 runs on every x.y but a Jetson's.
jetsons = host_machine.cpu_family() == 'aarch64' ? ['87', '101'] : []
known_archs = []
generations = []
foreach name : run_command(nvcc, '--list-gpu-arch', check: true).stdout().split()
  arch = name.split('_')[1]
  known_archs += arch.version_compare('>=75') ? arch : []
  generations += arch == '75' or arch in jetsons or (arch.endswith('0') and arch.version_compare('>=80')) ? arch : []
endforeach

gpu_archs = get_option('gpu_archs') == ['all'] ? generations : get_option('gpu_archs')
if gpu_archs == []
  nvidia_smi = find_program('nvidia-smi', required: false)
  query = ['--query-gpu=compute_cap', '--format=csv,noheader']
  foreach word : nvidia_smi.found() ? run_command(nvidia_smi, query, check: false).stdout().split() : []
    arch = word.replace('.', '')
    if word.split('.').length() == 2 and arch.version_compare('>=75') and arch not in known_archs
      # This GPU is newer than the toolkit. It gets the PTX of the generation before it.
      present = arch
      foreach older : generations
        arch = older not in jetsons and older.version_compare('<' + present) ? older : arch
      endforeach
    endif
    gpu_archs += arch in known_archs and arch not in gpu_archs ? arch : []
  endforeach
endif
if gpu_archs == []
  gpu_archs = ['75', '90']
  message('No GPU was found. To measure on other GPUs than sm_75 and sm_90, name them: -Dgpu_archs=80,120 or -Dgpu_archs=all')
endif

newest_arch = '75'
nvcc_arch_args = []
foreach arch : gpu_archs
  assert(
    arch in known_archs,
    'CUDA @0@ cannot build this for compute capability "@1@". gpu_archs takes "all", or any of @2@; a newer GPU needs a newer toolkit (docs/install.md)'.format(
      cuda_version,
      arch,
      ','.join(known_archs),
    ),
  )
  nvcc_arch_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
  newest_arch = arch.version_compare('>' + newest_arch) ? arch : newest_arch
endforeach
# The driver compiles PTX for any newer GPU. A default build must also serve those between its own.
foreach arch : get_option('gpu_archs') == [] ? gpu_archs : [newest_arch]
  nvcc_arch_args += '-gencode=arch=compute_@0@,code=compute_@0@'.format(arch)
endforeach

# Kernels are always optimised, whatever the build type: they are what is measured.
# Left uncompressed, the PTX inside bench is text that the tests can read.
nvcc_command = [
  [nvcc, '-std=c++17', '-O3', '-DNDEBUG', '--no-compress', '-Xcompiler=-fPIC,-Wall'],
  get_option('werror') ? ['-Werror=all-warnings'] : [],
  ['-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'],
]
nvcc_compile = [nvcc_command, nvcc_arch_args, '-c']
public_header_args = ['-I' + meson.project_source_root() / 'include']
kernel_args = [
  ['--extended-lambda', '--default-stream=per-thread', '-I' + meson.project_source_root()],
  '-Xptxas=--suppress-async-bulk-multicast-advisory-warning', # shared/tensor-copy measures that
  public_header_args,
]

summary(
  {'nvcc': nvcc.full_path(), 'version': cuda_version, 'counters': has_counters, 'GPU architectures': ' '.join(gpu_archs)},
  section: 'CUDA',
  bool_yn: true,
)
