# The targets sig::sig and sig::static, on Linux with GNU binutils.

# With Clang, CMake's own choice may be lld, which cannot prelink.
find_program(LIBSIG_GNU_LD NAMES ${CMAKE_LIBRARY_ARCHITECTURE}-ld.bfd ld.bfd ld DOC "The GNU linker, to prelink")
if(NOT LIBSIG_GNU_LD)
    message(FATAL_ERROR "The static library needs GNU ld. Set LIBSIG_GNU_LD to it, or build with -DLIBSIG_STATIC=OFF.")
endif()

set(header "${PROJECT_SOURCE_DIR}/include/sig.h")
set(soname libsig.so.${libsig_soversion})
set(shared_library libsig.so.${PROJECT_VERSION})
# What Rust's standard library needs beyond libc and the compiler's unwinder.
set(libsig_system_libraries pthread dl m)

# Rust's standard library brings debugging data that is twice the size of all the code.
set(strip_option --strip-debug)
if(build_type STREQUAL "debug")
    set(strip_option "")
endif()

# Both libraries are made of one object, because optimising it is most of the build, and LTO takes effect only when cargo
# builds one crate type at a time.
set(object "${PROJECT_BINARY_DIR}/libsig.o")
add_custom_command(
    OUTPUT "${object}"
    COMMAND ${cargo_command} --crate-type staticlib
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
