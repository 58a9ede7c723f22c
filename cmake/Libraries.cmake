# The targets sig::sig and sig::static, which cargo builds.

find_program(LIBSIG_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" DOC "The cargo that builds libsig")
if(NOT LIBSIG_CARGO)
    message(FATAL_ERROR "libsig is written in Rust, and cargo was not found. Put it on PATH, or set LIBSIG_CARGO.")
endif()
set(LIBSIG_CARGO_TARGET_DIR "$ENV{CARGO_TARGET_DIR}" CACHE PATH "Where cargo builds; empty is inside the build tree")
set(LIBSIG_CARGO_TARGET "$ENV{CARGO_BUILD_TARGET}" CACHE STRING "The Rust target triple; empty is this machine")
# With Clang, CMake's own choice may be lld, which cannot prelink.
find_program(LIBSIG_GNU_LD NAMES ${CMAKE_LIBRARY_ARCHITECTURE}-ld.bfd ld.bfd ld REQUIRED DOC "The GNU linker, for libsig.a")

# build.rs gives the library the same SONAME.
set(libsig_soname libsig.so.0)
set(libsig_shared "${PROJECT_BINARY_DIR}/lib/libsig.so.${PROJECT_VERSION}")
set(libsig_static "${PROJECT_BINARY_DIR}/lib/libsig.a")
set(libsig_header "${PROJECT_SOURCE_DIR}/include/sig.h")
# What Rust's standard library needs beyond libc and the compiler's unwinder.
set(libsig_system_libraries pthread dl m)

set(cargo_directory "${PROJECT_BINARY_DIR}/cargo")
if(LIBSIG_CARGO_TARGET_DIR)
    get_filename_component(cargo_directory "${LIBSIG_CARGO_TARGET_DIR}" ABSOLUTE BASE_DIR "${PROJECT_SOURCE_DIR}")
endif()
set(cargo_arguments --lib --locked --no-default-features --target-dir "${cargo_directory}")

if(LIBSIG_SCHEMA)
    list(APPEND cargo_arguments --features schema)
endif()

if(LIBSIG_CARGO_TARGET)
    list(APPEND cargo_arguments --target ${LIBSIG_CARGO_TARGET}
        --config "target.${LIBSIG_CARGO_TARGET}.linker='${CMAKE_C_COMPILER}'")
    string(APPEND cargo_directory "/${LIBSIG_CARGO_TARGET}")
elseif(CMAKE_CROSSCOMPILING)
    message(FATAL_ERROR "To cross-compile libsig, set LIBSIG_CARGO_TARGET to a Rust target, such as aarch64-unknown-linux-gnu.")
endif()

# An unset build type is optimised too: nobody should install a slow library by accident.
string(TOLOWER "${CMAKE_BUILD_TYPE}" build_type)
if(build_type STREQUAL "debug")
    string(APPEND cargo_directory /debug)
else()
    list(APPEND cargo_arguments --release)
    string(APPEND cargo_directory /release)
endif()

# Cargo runs only when one of these changes, so that `sudo make install` needs no Rust.
file(GLOB_RECURSE rust_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*.rs")
list(APPEND rust_sources Cargo.toml Cargo.lock build.rs)

# LTO takes effect only when one crate type is built at a time. Make does not share its jobserver with this command.
set(cargo_build "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS "${LIBSIG_CARGO}" rustc ${cargo_arguments} --crate-type)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

add_custom_command(
    OUTPUT "${libsig_shared}"
    BYPRODUCTS "${PROJECT_BINARY_DIR}/lib/${libsig_soname}" "${PROJECT_BINARY_DIR}/lib/libsig.so"
    COMMAND ${cargo_build} cdylib
    COMMAND "${CMAKE_COMMAND}" -E copy "${cargo_directory}/libsig.so" "${libsig_shared}"
    COMMAND "${CMAKE_COMMAND}" -E create_symlink libsig.so.${PROJECT_VERSION} "${PROJECT_BINARY_DIR}/lib/${libsig_soname}"
    COMMAND "${CMAKE_COMMAND}" -E create_symlink ${libsig_soname} "${PROJECT_BINARY_DIR}/lib/libsig.so"
    DEPENDS ${rust_sources}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Building libsig.so"
    USES_TERMINAL VERBATIM)

add_custom_command(
    OUTPUT "${libsig_static}"
    COMMAND ${cargo_build} staticlib
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${cargo_directory}/libsig.a" "-DOUTPUT=${libsig_static}" "-DHEADER=${libsig_header}"
        "-DLD=${LIBSIG_GNU_LD}" "-DNM=${CMAKE_NM}" "-DOBJCOPY=${CMAKE_OBJCOPY}" "-DAR=${CMAKE_AR}"
        -P "${CMAKE_CURRENT_LIST_DIR}/Prelink.cmake"
    DEPENDS ${rust_sources} "${libsig_header}" "${CMAKE_CURRENT_LIST_DIR}/Prelink.cmake"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Building libsig.a"
    USES_TERMINAL VERBATIM)

# Without an installation, only the library that something links is built.
set(built_by_default "")
if(LIBSIG_INSTALL)
    set(built_by_default ALL)
endif()
add_custom_target(libsig_shared ${built_by_default} DEPENDS "${libsig_shared}")
add_custom_target(libsig_static ${built_by_default} DEPENDS "${libsig_static}")

add_library(sig::sig SHARED IMPORTED GLOBAL)
set_target_properties(sig::sig PROPERTIES IMPORTED_LOCATION "${libsig_shared}" IMPORTED_SONAME ${libsig_soname})
add_dependencies(sig::sig libsig_shared)

add_library(sig::static STATIC IMPORTED GLOBAL)
set_target_properties(sig::static PROPERTIES
    IMPORTED_LOCATION "${libsig_static}" INTERFACE_LINK_LIBRARIES "${libsig_system_libraries}")
add_dependencies(sig::static libsig_static)

set_target_properties(sig::sig sig::static PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include;${PROJECT_SOURCE_DIR}/bindings/c")
