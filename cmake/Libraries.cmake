# The targets sig::sig and sig::static, which cargo builds.

find_program(LIBSIG_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" DOC "The cargo that builds libsig")
if(NOT LIBSIG_CARGO)
    message(FATAL_ERROR "libsig is written in Rust, and cargo was not found. Put it on PATH, or set LIBSIG_CARGO.")
endif()
set(LIBSIG_CARGO_TARGET_DIR "$ENV{CARGO_TARGET_DIR}" CACHE PATH "Where cargo builds; empty is inside the build tree")
set(LIBSIG_CARGO_TARGET "$ENV{CARGO_BUILD_TARGET}" CACHE STRING "The Rust target triple; empty is this machine")
# With Clang, CMake's own choice may be lld, which cannot prelink.
find_program(LIBSIG_GNU_LD NAMES ${CMAKE_LIBRARY_ARCHITECTURE}-ld.bfd ld.bfd ld REQUIRED DOC "The GNU linker, to prelink")

# build.rs gives cargo's own libsig.so the same SONAME.
set(libsig_soversion 0)
set(header "${PROJECT_SOURCE_DIR}/include/sig.h")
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
    set(strip_option "")
else()
    list(APPEND cargo_arguments --release)
    string(APPEND cargo_directory /release)
    # Rust's standard library brings debugging data that is twice the size of all the code.
    set(strip_option --strip-debug)
endif()

# Cargo runs only when one of these changes, so that `sudo make install` needs no Rust.
file(GLOB_RECURSE rust_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*.rs")
list(APPEND rust_sources Cargo.toml Cargo.lock build.rs)

# Both libraries are made of one object, because optimising it is most of the build, and LTO takes effect only when cargo
# builds one crate type at a time. Make does not share its jobserver with this command.
set(object "${PROJECT_BINARY_DIR}/libsig.o")
add_custom_command(
    OUTPUT "${object}"
    COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS "${LIBSIG_CARGO}" rustc ${cargo_arguments} --crate-type staticlib
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${cargo_directory}/libsig.a" "-DOUTPUT=${object}" "-DHEADER=${header}"
        "-DSTRIP=${strip_option}" "-DLD=${LIBSIG_GNU_LD}" "-DNM=${CMAKE_NM}" "-DOBJCOPY=${CMAKE_OBJCOPY}"
        -P "${CMAKE_CURRENT_LIST_DIR}/Prelink.cmake"
    DEPENDS ${rust_sources} "${header}" "${CMAKE_CURRENT_LIST_DIR}/Prelink.cmake"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Building libsig with cargo"
    USES_TERMINAL VERBATIM)
# Without a target between them, the two libraries would each run that command.
add_custom_target(libsig_object DEPENDS "${object}")

add_library(libsig_shared SHARED "${object}")
add_library(sig::sig ALIAS libsig_shared)
set_target_properties(libsig_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${libsig_soversion})
target_link_libraries(libsig_shared PRIVATE ${libsig_system_libraries})
target_link_options(libsig_shared PRIVATE LINKER:--as-needed,-z,relro,-z,now)

add_library(libsig_static STATIC "${object}")
add_library(sig::static ALIAS libsig_static)
target_link_libraries(libsig_static INTERFACE ${libsig_system_libraries})

foreach(library libsig_shared libsig_static)
    add_dependencies(${library} libsig_object)
    target_include_directories(${library} INTERFACE include bindings/c)
    # Without an installation, only the library that something links is built.
    set_target_properties(${library} PROPERTIES OUTPUT_NAME sig LINKER_LANGUAGE C
        EXCLUDE_FROM_ALL $<NOT:$<BOOL:${LIBSIG_INSTALL}>>)
endforeach()
