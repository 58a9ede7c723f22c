# How to run cargo: `cargo_command` builds into `cargo_directory` for `rust_target`, and reads `rust_sources`.

find_program(LIBSIG_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" DOC "The cargo that builds libsig")
if(NOT LIBSIG_CARGO)
    message(FATAL_ERROR "libsig is written in Rust, and cargo was not found. Put it on PATH, or set LIBSIG_CARGO.")
endif()
set(LIBSIG_CARGO_TARGET_DIR "$ENV{CARGO_TARGET_DIR}" CACHE PATH "Where cargo builds; empty is inside the build tree")
set(LIBSIG_CARGO_TARGET "$ENV{CARGO_BUILD_TARGET}" CACHE STRING "The Rust target triple; empty is this machine")

set(cargo_directory "${PROJECT_BINARY_DIR}/cargo")
if(LIBSIG_CARGO_TARGET_DIR)
    get_filename_component(cargo_directory "${LIBSIG_CARGO_TARGET_DIR}" ABSOLUTE BASE_DIR "${PROJECT_SOURCE_DIR}")
endif()

# Make does not share its jobserver with this command.
set(cargo_environment --unset=MAKEFLAGS)
if(APPLE AND CMAKE_OSX_DEPLOYMENT_TARGET)
    list(APPEND cargo_environment "MACOSX_DEPLOYMENT_TARGET=${CMAKE_OSX_DEPLOYMENT_TARGET}")
endif()
set(cargo_command "${CMAKE_COMMAND}" -E env ${cargo_environment}
    "${LIBSIG_CARGO}" rustc --lib --locked --no-default-features --target-dir "${cargo_directory}")

if(LIBSIG_SCHEMA)
    list(APPEND cargo_command --features schema)
endif()

if(LIBSIG_CARGO_TARGET)
    set(rust_target ${LIBSIG_CARGO_TARGET})
    list(APPEND cargo_command --target ${rust_target})
    string(APPEND cargo_directory "/${rust_target}")
elseif(CMAKE_CROSSCOMPILING)
    message(FATAL_ERROR "To cross-compile libsig, set LIBSIG_CARGO_TARGET to a Rust target, such as aarch64-unknown-linux-gnu.")
else()
    execute_process(COMMAND "${LIBSIG_CARGO}" --version --verbose OUTPUT_VARIABLE about_cargo COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX REPLACE ".*host: ([^\r\n]+).*" "\\1" rust_target "${about_cargo}")
endif()

if(APPLE AND CMAKE_OSX_ARCHITECTURES)
    string(REPLACE arm64 aarch64 architecture "${CMAKE_OSX_ARCHITECTURES}")
    if(NOT rust_target MATCHES "^${architecture}-")
        message(FATAL_ERROR "CMAKE_OSX_ARCHITECTURES is ${CMAKE_OSX_ARCHITECTURES}, but cargo builds for ${rust_target}. "
            "Name one architecture, and set LIBSIG_CARGO_TARGET to match it.")
    endif()
endif()

# An unset build type is optimised too: nobody should install a slow library by accident.
string(TOLOWER "${CMAKE_BUILD_TYPE}" build_type)
if(build_type STREQUAL "debug")
    string(APPEND cargo_directory /debug)
else()
    list(APPEND cargo_command --release)
    string(APPEND cargo_directory /release)
endif()

# Cargo runs only when one of these changes, so that `sudo make install` needs no Rust.
file(GLOB_RECURSE rust_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*.rs")
list(APPEND rust_sources Cargo.toml Cargo.lock build.rs)
