# A project of its own, which builds against an installed gpugrab.
cmake_minimum_required(VERSION 3.22)
project(gpugrab-samples LANGUAGES C)

find_package(gpugrab REQUIRED)
add_executable(hello hello.c)
target_link_libraries(hello PRIVATE gpugrab::gpugrab)
