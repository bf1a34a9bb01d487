# The whole toolchain without root:  conda env create --file environment.yml
# scripts/run and scripts/test install from this list whatever they miss.
name: cuda-membench
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The oldest CUDA that builds the suite, because its programs run on the most drivers.
  # Blackwell needs 12.8 or later.
  - cuda-version=12.6
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-cupti-dev
  - c-compiler
  - cxx-compiler
  - meson
  - ninja
  # To draw:
  - gnuplot
  # For the tests:
  - cmocka
  - pkg-config
  - cuda-cuobjdump
  - cuda-nvdisasm
