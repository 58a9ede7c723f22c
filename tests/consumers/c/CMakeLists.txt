cmake_minimum_required(VERSION 3.22)
project(consumer C)

if(LIBSIG_URL)
    include(FetchContent)
    FetchContent_Declare(sig GIT_REPOSITORY "${LIBSIG_URL}" GIT_TAG main)
    FetchContent_MakeAvailable(sig)
else()
    find_package(sig 0.1 REQUIRED)
endif()

add_executable(shared main.c)
target_link_libraries(shared PRIVATE sig::sig)

if(TARGET sig::static)
    add_executable(static main.c)
    target_link_libraries(static PRIVATE sig::static)
endif()
