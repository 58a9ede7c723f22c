# The tests that use libsig from outside, through an installation in the build tree: the bindings and the consumers.

set(stage "${PROJECT_BINARY_DIR}/stage")
add_test(NAME install COMMAND "${CMAKE_COMMAND}" --install "${PROJECT_BINARY_DIR}" --config $<CONFIG>)
set_tests_properties(install PROPERTIES FIXTURES_SETUP installation ENVIRONMENT "DESTDIR=${stage}")

set(schema OFF)
if(LIBSIG_SCHEMA)
    set(schema ON)
endif()
set(environment
    "PKG_CONFIG_PATH=${stage}${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
    "LD_LIBRARY_PATH=${stage}${CMAKE_INSTALL_FULL_LIBDIR}"
    "LIBSIG_SCHEMA=${schema}")

function(add_installed_test name label script)
    add_test(NAME ${name} COMMAND "${PROJECT_SOURCE_DIR}/${script}" ${ARGN})
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED installation LABELS ${label} ENVIRONMENT "${environment}")
endfunction()

add_installed_test(exports library tests/consumers/exports)
add_installed_test(go binding bindings/go/test.sh)
add_installed_test(zig binding bindings/zig/test.sh)
add_installed_test(snapshot-go-to-zig binding tests/scenario/snapshot-go-to-zig.sh)
add_installed_test(release-c release tests/releases/run c)
add_installed_test(release-go release tests/releases/run go)
add_installed_test(release-zig release tests/releases/run zig)

foreach(consumer pkg-config find-package fetch-content shared-only tarball beside-rust go go-guard zig rust-git rust-package)
    add_installed_test(consumer-${consumer} consumer tests/consumers/run ${consumer} "${PROJECT_BINARY_DIR}")
endforeach()
# These share one target directory.
set_tests_properties(consumer-fetch-content consumer-shared-only consumer-rust-git consumer-rust-package
    PROPERTIES RESOURCE_LOCK cargo)
# The long ones start first, so that the short ones fill the gaps.
set_tests_properties(install go consumer-go-guard zig release-zig consumer-zig consumer-rust-git consumer-rust-package
    consumer-fetch-content consumer-shared-only PROPERTIES COST 100)
