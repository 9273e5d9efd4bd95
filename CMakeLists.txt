cmake_minimum_required(VERSION 3.25)
project(shaderd VERSION 0.1.0 LANGUAGES C)

option(SHADERD_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(SHADERD_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

# Contraction would make folded constants depend on the C compiler.
add_compile_options(-Wall -Wextra -ffp-contract=off $<$<BOOL:${SHADERD_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE SHADERD_VERSION="${PROJECT_VERSION}")
if(SHADERD_SANITIZE)
    add_compile_options(-g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
endif()

# The compiler is many small functions in many files, and runs a third faster when they are inlined across them.
include(CheckIPOSupported)
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT SHADERD_SANITIZE AND NOT DEFINED CMAKE_INTERPROCEDURAL_OPTIMIZATION)
    check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
endif()

# Its loops run over two or three operands, where vector code only adds set-up.
if(CMAKE_INTERPROCEDURAL_OPTIMIZATION AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    set(tuning -fno-tree-vectorize -fno-tree-slp-vectorize --param=max-inline-insns-auto=80 --param=inline-unit-growth=150)
    add_compile_options(${tuning})
    add_link_options(${tuning})
endif()

find_package(PkgConfig REQUIRED)
include(GNUInstallDirs)
enable_testing()

add_subdirectory(codegen)
add_subdirectory(protocol)
add_subdirectory(cache)
add_subdirectory(daemon)
add_subdirectory(systemd)
add_subdirectory(docs/man)
add_subdirectory(tests)
add_subdirectory(daemon/package)
