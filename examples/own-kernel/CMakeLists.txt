cmake_minimum_required(VERSION 3.24)
project(own-kernel LANGUAGES CXX CUDA)

find_package(membench REQUIRED)
add_executable(own own.cu)
target_compile_features(own PRIVATE cuda_std_17)
target_link_libraries(own PRIVATE membench::membench)
