# The examples. `demo` needs nothing but libsig; `replay` also needs cJSON.

# What all C in the project is compiled with.
add_library(libsig_c_flags INTERFACE)
if(NOT MSVC)
    target_compile_options(libsig_c_flags INTERFACE -std=c99 -pedantic -Wall -Wextra -Werror -g)
endif()
target_compile_definitions(libsig_c_flags INTERFACE _XOPEN_SOURCE=700)

add_executable(demo demo.c)
target_link_libraries(demo PRIVATE sig::sig libsig_c_flags)
if(WIN32)
    # Windows has no rpath, and looks for a DLL beside the program.
    add_custom_command(TARGET demo POST_BUILD COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:sig::sig> $<TARGET_FILE_DIR:demo>)
endif()

find_library(LIBSIG_CJSON cjson)
find_path(LIBSIG_CJSON_INCLUDE cjson/cJSON.h)
if(LIBSIG_CJSON AND LIBSIG_CJSON_INCLUDE)
    add_library(libsig_json_line INTERFACE)
    target_sources(libsig_json_line INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/json_line.c")
    target_include_directories(libsig_json_line INTERFACE . "${LIBSIG_CJSON_INCLUDE}")
    target_link_libraries(libsig_json_line INTERFACE "${LIBSIG_CJSON}")

    add_executable(replay replay.c)
    target_link_libraries(replay PRIVATE sig::sig libsig_c_flags libsig_json_line)
else()
    message(STATUS "cJSON was not found, so the replay example is not built, and the tests that need it will fail")
endif()
