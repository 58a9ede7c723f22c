# `run c` puts this in place of a release's own CMakeLists.txt. The release's C tests then get its headers, and today's library.
cmake_minimum_required(VERSION 3.22)
project(release C)

add_library(sig::sig SHARED IMPORTED)
set_target_properties(sig::sig PROPERTIES IMPORTED_LOCATION "${LIBRARY}")
target_include_directories(sig::sig INTERFACE include bindings/c)

enable_testing()
add_subdirectory(examples/c)
add_subdirectory(tests/c)
