# The target sig::sig, as cargo links it. This needs no GNU binutils, so it serves macOS and Windows too.

# `shared_library` is the file that a program loads, and `link_library` the one that a linker is given.
if(WIN32)
    set(cargo_library sig.dll)
    set(shared_library sig.dll)
    if(rust_target MATCHES "msvc$")
        set(cargo_import_library sig.dll.lib)
        set(link_library sig.lib)
    else()
        set(cargo_import_library libsig.dll.a)
        set(link_library libsig.dll.a)
    endif()
elseif(APPLE)
    set(cargo_library libsig.dylib)
    set(shared_library libsig.${libsig_soversion}.dylib)
    set(link_library libsig.dylib)
    # Cargo's own install name is the file's path in the build tree.
    set(soname "@rpath/${shared_library}")
    set(rustc_arguments "-Clink-arg=-Wl,-install_name,${soname}" "-Clink-arg=-Wl,-current_version,${PROJECT_VERSION}"
        "-Clink-arg=-Wl,-compatibility_version,${libsig_soversion}.0.0")
else()
    set(cargo_library libsig.so)
    set(shared_library libsig.so.${libsig_soversion})
    set(link_library libsig.so)
    set(soname ${shared_library})
endif()

# Rust finds Microsoft's linker by itself, and cl.exe is none.
if(CMAKE_CROSSCOMPILING AND NOT rust_target MATCHES "msvc$")
    list(APPEND cargo_command --config "target.${rust_target}.linker='${CMAKE_C_COMPILER}'")
endif()

set(shared_path "${PROJECT_BINARY_DIR}/${shared_library}")
set(link_path "${PROJECT_BINARY_DIR}/${link_library}")
if(WIN32)
    set(make_link_library copy "${cargo_directory}/${cargo_import_library}" "${link_path}")
else()
    set(make_link_library create_symlink ${shared_library} "${link_path}")
endif()

add_custom_command(
    OUTPUT "${shared_path}" "${link_path}"
    COMMAND ${cargo_command} --crate-type cdylib -- ${rustc_arguments}
    COMMAND "${CMAKE_COMMAND}" -E copy "${cargo_directory}/${cargo_library}" "${shared_path}"
    COMMAND "${CMAKE_COMMAND}" -E ${make_link_library}
    DEPENDS ${rust_sources}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Building libsig with cargo"
    USES_TERMINAL VERBATIM)
add_custom_target(libsig_cargo ALL DEPENDS "${shared_path}")
# Without an installation, it is built only if something links it.
set_target_properties(libsig_cargo PROPERTIES EXCLUDE_FROM_ALL $<NOT:$<BOOL:${LIBSIG_INSTALL}>>)

add_library(libsig_shared SHARED IMPORTED GLOBAL)
add_library(sig::sig ALIAS libsig_shared)
add_dependencies(libsig_shared libsig_cargo)
target_include_directories(libsig_shared INTERFACE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/bindings/c")
set_target_properties(libsig_shared PROPERTIES IMPORTED_LOCATION "${shared_path}")
if(WIN32)
    set_target_properties(libsig_shared PROPERTIES IMPORTED_IMPLIB "${link_path}")
else()
    set_target_properties(libsig_shared PROPERTIES IMPORTED_SONAME "${soname}")
endif()
