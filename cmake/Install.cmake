# The installation, and its tarball. Its files find each other by relative paths, so it works wherever it is put.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(FILES include/sig.h bindings/c/sig_inline.h TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

# Windows looks for a DLL where it looks for programs.
set(shared_directory "${CMAKE_INSTALL_LIBDIR}")
if(WIN32)
    set(shared_directory "${CMAKE_INSTALL_BINDIR}")
endif()
if(LIBSIG_STATIC)
    install(TARGETS libsig_shared libsig_static)
else()
    install(PROGRAMS "${shared_path}" DESTINATION "${shared_directory}")
    install(FILES "${link_path}" TYPE LIB)
endif()

set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/sig")
configure_package_config_file(cmake/sig-config.cmake.in sig-config.cmake
    INSTALL_DESTINATION "${package_directory}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_directory)
write_basic_package_version_file(sig-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/sig-config.cmake" "${PROJECT_BINARY_DIR}/sig-config-version.cmake"
    DESTINATION "${package_directory}")

if(IS_ABSOLUTE "${CMAKE_INSTALL_LIBDIR}")
    set(pc_prefix "${CMAKE_INSTALL_PREFIX}")
else()
    file(RELATIVE_PATH way_up "/prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig" /prefix)
    string(REGEX REPLACE "/$" "" pc_prefix "\${pcfiledir}/${way_up}")
endif()
# Appending an absolute directory replaces the prefix.
cmake_path(APPEND pc_libdir "\${prefix}" "${CMAKE_INSTALL_LIBDIR}")
cmake_path(APPEND pc_includedir "\${prefix}" "${CMAKE_INSTALL_INCLUDEDIR}")
list(TRANSFORM libsig_system_libraries PREPEND -l OUTPUT_VARIABLE pc_system_libraries)
list(JOIN pc_system_libraries " " pc_system_libraries)
if(APPLE)
    # macOS looks for the library only in the program's rpath, even if it is installed in /usr/local.
    set(pc_rpath " -Wl,-rpath,\${libdir}")
endif()
configure_file(cmake/sig.pc.in sig.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/sig.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_SOURCE_GENERATOR "")
    string(TOLOWER "libsig-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_PACKAGE_FILE_NAME)
    set(CPACK_STRIP_FILES ON)
    include(CPack)
endif()
