# The libFuzzer targets need the sanitizer build. Coverage guides them if all of its code was compiled with
# -fsanitize=fuzzer-no-link; without that they still mutate their seeds. Other builds only compile them, for the linters.
function(shaderd_fuzzer name library)
    if(SHADERD_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL "Clang")
        add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${ARGN})
        target_compile_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
        target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(fuzz-${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
    endif()
    target_link_libraries(fuzz-${name} PRIVATE ${library})
    add_dependencies(suites fuzz-${name})
endfunction()

shaderd_fuzzer(spirv codegen guided/spirv.c guided/spirv_mutator.c)
shaderd_fuzzer(wire daemon guided/wire.c)
shaderd_fuzzer(import "control;daemon" guided/import.c guided/bundles.c)
target_compile_definitions(fuzz-import PRIVATE BUILD_DIR="${CMAKE_BINARY_DIR}")
add_dependencies(fuzz-import service-shaders)
set_source_files_properties(guided/spirv_mutator.c PROPERTIES COMPILE_OPTIONS
    "$<$<C_COMPILER_ID:Clang>:-fno-sanitize=fuzzer>")
