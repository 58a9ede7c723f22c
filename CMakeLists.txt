# Builds libsig through cargo, and gives the targets sig::sig and sig::static. docs/install.md is the manual.
cmake_minimum_required(VERSION 3.22...3.31)

# With Microsoft's compiler, CMake's own default is Debug, and nobody should install a slow library by accident.
if(CMAKE_HOST_WIN32 AND CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR AND NOT DEFINED ENV{CMAKE_BUILD_TYPE})
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type")
endif()

file(STRINGS Cargo.toml version_line REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(libsig VERSION ${version} DESCRIPTION "The tool layer of an LLM agent" LANGUAGES C)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.toml)

string(COMPARE EQUAL "${CMAKE_SYSTEM_NAME}" Linux for_linux)
if(NOT (for_linux OR APPLE OR WIN32))
    message(FATAL_ERROR "libsig's CMake build supports Linux, macOS and Windows, but not ${CMAKE_SYSTEM_NAME}.")
endif()

option(LIBSIG_STATIC "Have a static library too, which needs Linux and GNU binutils" ${for_linux})
option(LIBSIG_SCHEMA "Be able to validate arguments against their tool's JSON Schema" OFF)
option(LIBSIG_INSTALL "Build the libraries, and install them" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(LIBSIG_BUILD_EXAMPLES "Build the C examples" OFF PROJECT_IS_TOP_LEVEL OFF)
cmake_dependent_option(LIBSIG_BUILD_TESTS "Build the examples and tests; scripts/test gets the tools they need" OFF
    "PROJECT_IS_TOP_LEVEL;LIBSIG_INSTALL;LIBSIG_STATIC" OFF)

# build.rs gives cargo's own libsig.so the same SONAME.
set(libsig_soversion 0)

include(cmake/Cargo.cmake)
if(NOT LIBSIG_STATIC)
    include(cmake/SharedOnly.cmake)
elseif(for_linux)
    include(cmake/SharedAndStatic.cmake)
else()
    message(FATAL_ERROR "libsig has a static library only on Linux. Build with -DLIBSIG_STATIC=OFF.")
endif()

if(LIBSIG_INSTALL)
    include(cmake/Install.cmake)
endif()

if(LIBSIG_BUILD_EXAMPLES OR LIBSIG_BUILD_TESTS)
    add_subdirectory(examples/c)
endif()

if(LIBSIG_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests/c)
    include(cmake/Tests.cmake)
endif()
