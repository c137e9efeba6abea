#!/usr/bin/env bash
# A project that fetches gpugrab's committed state from a git URL. Argument: the source folder.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

cat >CMakeLists.txt <<CMAKE
cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES C)
include(FetchContent)
FetchContent_Declare(gpugrab GIT_REPOSITORY "file://$1" GIT_TAG $(git -C "$1" rev-parse HEAD))
FetchContent_MakeAvailable(gpugrab)
add_executable(hello "$1/samples/hello.c")
target_link_libraries(hello PRIVATE gpugrab::gpugrab)
CMAKE
expect 0 "Generating done" cmake -B build -G Ninja -DGPUGRAB_PRECOMPILE=ON -DCMAKE_CUDA_ARCHITECTURES=75-virtual
expect 0 "hello" nice -n 19 cmake --build build --target hello
expect 0 "frame 30: 1280x960 RGB" build/hello
