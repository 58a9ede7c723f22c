# The C tests. Each runs plain, under valgrind, and under ASan with UBSan: valgrind sees into the Rust, and the
# sanitizers see the C side's stack and undefined behaviour.

enable_language(CXX)
find_package(Threads REQUIRED)
find_program(LIBSIG_VALGRIND valgrind REQUIRED)
if(NOT TARGET libsig_json_line)
    message(FATAL_ERROR "The C tests need cJSON (on Debian, libcjson-dev).")
endif()

set(examples "${PROJECT_SOURCE_DIR}/examples/c")
set(scenario "${PROJECT_SOURCE_DIR}/tests/scenario")
set(valgrind "${LIBSIG_VALGRIND}" --quiet --error-exitcode=99 --leak-check=full --read-inline-info=no)

add_library(c_plain INTERFACE)
target_link_libraries(c_plain INTERFACE sig::sig libsig_c_flags Threads::Threads)
target_compile_definitions(c_plain INTERFACE HAS_SCHEMA=$<BOOL:${LIBSIG_SCHEMA}>)

add_library(c_asan INTERFACE)
target_link_libraries(c_asan INTERFACE c_plain -fsanitize=address,undefined)
target_compile_options(c_asan INTERFACE -fsanitize=address,undefined -fno-sanitize-recover=all)

# Optimising would only make them slower to build.
target_compile_options(c_plain INTERFACE -O0)

foreach(build plain asan)
    add_library(c_support_${build} STATIC support.c)
    target_link_libraries(c_support_${build} PUBLIC c_${build})
endforeach()

# c_program(NAME SOURCE... [JSON]) builds c_NAME_plain and c_NAME_asan.
function(c_program name)
    cmake_parse_arguments(PARSE_ARGV 1 program JSON "" "")
    foreach(build plain asan)
        add_executable(c_${name}_${build} ${program_UNPARSED_ARGUMENTS})
        target_link_libraries(c_${name}_${build} PRIVATE c_support_${build} $<$<BOOL:${program_JSON}>:libsig_json_line>)
    endforeach()
endfunction()

# c_test(NAME PROGRAM ARGUMENT... [EXPECT DEFINITION...]) runs a program in all three ways. See expect.cmake.
function(c_test name program)
    cmake_parse_arguments(PARSE_ARGV 2 test "" "" EXPECT)
    list(TRANSFORM test_EXPECT PREPEND -D)
    set(plain_command $<TARGET_FILE:c_${program}_plain> ${test_UNPARSED_ARGUMENTS})
    set(asan_command $<TARGET_FILE:c_${program}_asan> ${test_UNPARSED_ARGUMENTS})
    set(valgrind_command ${valgrind} ${plain_command})
    foreach(way plain valgrind asan)
        add_test(NAME c-${name}-${way} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
            COMMAND "${CMAKE_COMMAND}" "-DCOMMAND=${${way}_command}" ${test_EXPECT} -P expect.cmake)
        set_tests_properties(c-${name}-${way} PROPERTIES LABELS "c;${way}" TIMEOUT 600)
    endforeach()
endfunction()

foreach(area registry views invocations context dispatch plans guard standalone_guard snapshots providers threads
        callbacks limits streaming gate rewriter cut events steps timeouts round_deinit saved_rounds reentrant_hooks
        guard_options borrowed_plans older_structs)
    c_program(${area} ${area}.c)
    c_test(${area} ${area})
endforeach()

# Valgrind and ASan need more memory than this cap for themselves.
add_test(NAME c-limits-capped COMMAND sh -c "ulimit -d 32768 && exec \"$0\"" $<TARGET_FILE:c_limits_plain>)
set_tests_properties(c-limits-capped PROPERTIES LABELS c)

c_program(signatures signatures.c JSON)
c_test(signatures signatures ../data/signatures.jsonl)

c_program(sweep sweep.c faults.c)
c_test(sweep sweep "${PROJECT_SOURCE_DIR}/include/sig.h")

c_program(sequences sequences.c sequence/play.c sequence/rounds.c sequence/ledger.c sequence/choices.c)
c_test(sequences sequences)

c_program(player "${scenario}/player.c")
c_test(scenario player "${scenario}/scenario.txt" EXPECT "EXPECTED=${scenario}/expected.txt")

c_program(demo "${examples}/demo.c")
c_test(demo demo
    EXPECT "PATTERN=shared +Open the door.*refused .*ran +Find the key.*guard warns.*guard blocks.*guard stops")

c_program(replay "${examples}/replay.c" JSON)
c_test(replay replay traces/escapes.jsonl traces/loop.jsonl EXPECT EXPECTED=traces/expected.txt)
c_test(replay-errors replay traces/broken.jsonl traces/missing.jsonl traces/loop.jsonl
    EXPECT STATUS=1 "PATTERN=broken.jsonl:2: this is not one JSON object.*missing.jsonl: No such file.* 9 +9 .*total")

# The code blocks of docs/c.md, in order, are one program, and its text block is what that prints.
set(page "${PROJECT_SOURCE_DIR}/docs/c.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page}")
function(extract_blocks language file)
    file(READ "${page}" rest)
    set(blocks "")
    while(rest MATCHES "```${language}\n(.*)")
        set(rest "${CMAKE_MATCH_1}")
        string(FIND "${rest}" "```" length)
        string(SUBSTRING "${rest}" 0 ${length} block)
        string(APPEND blocks "${block}")
    endwhile()
    file(GENERATE OUTPUT "${file}" CONTENT "${blocks}")
endfunction()
extract_blocks(c page.c)
extract_blocks(text page.txt)
c_program(page "${CMAKE_CURRENT_BINARY_DIR}/page.c")
c_test(page page EXPECT "EXPECTED=${CMAKE_CURRENT_BINARY_DIR}/page.txt")

configure_file(header.c header.cpp COPYONLY)
add_executable(c_header_c99 header.c)
add_executable(c_header_c++11 "${CMAKE_CURRENT_BINARY_DIR}/header.cpp")
foreach(standard c99 c++11)
    target_compile_options(c_header_${standard}
        PRIVATE -std=${standard} -pedantic -Wall -Wextra -Wconversion -Wshadow -Werror)
    target_compile_definitions(c_header_${standard} PRIVATE _DEFAULT_SOURCE)
    target_link_libraries(c_header_${standard} PRIVATE sig::sig)
    add_test(NAME c-header-${standard} COMMAND c_header_${standard})
    set_tests_properties(c-header-${standard} PROPERTIES LABELS c)
endforeach()
