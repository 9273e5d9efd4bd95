# The fastest build of the compiler, with gcc. It is many small functions in many files, so it is optimised as a whole,
# once, into one object that every program links. A first build, which counts, compiles the shaders of tests/training
# to show the second which paths matter. Neither changes what the compiler puts out.

# Its loops run over two or three operands, where vector code only adds set-up.
set(tuning -O3 -fno-tree-vectorize -fno-tree-slp-vectorize --param=max-inline-insns-auto=80 --param=inline-unit-growth=150)

# x86's string instructions take longer to start than our small records take to clear or copy.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    list(APPEND tuning -mmemset-strategy=vector_loop:256:noalign,libcall:-1:noalign
         -mmemcpy-strategy=vector_loop:256:noalign,libcall:-1:noalign)
endif()

# Otherwise the counts of a static function go by its object's path, which differs between the builds.
list(APPEND tuning --param=profile-func-internal-id=1)

function(add_codegen_objects name)
    add_library(${name} OBJECT ${sources})
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON INTERPROCEDURAL_OPTIMIZATION OFF)
    target_link_libraries(${name} PRIVATE codegen-settings)
    target_compile_options(${name} PRIVATE ${tuning} ${ARGN})
endfunction()

# Leaves the counts beside the objects of codegen-parts, where gcc looks for them.
function(add_training)
    add_codegen_objects(codegen-counting -fprofile-generate)
    add_executable(codegen-trainer EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/codegen/dump.c)
    set_target_properties(codegen-trainer PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF RUNTIME_OUTPUT_DIRECTORY training)
    target_link_libraries(codegen-trainer PRIVATE codegen-counting codegen-settings gcov)

    set(script ${PROJECT_SOURCE_DIR}/tests/training/train.cmake)
    file(GLOB shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/training/*.comp ${PROJECT_SOURCE_DIR}/tests/training/*.vert
         ${PROJECT_SOURCE_DIR}/tests/training/*.frag ${PROJECT_SOURCE_DIR}/docs/examples/ring.vert
         ${PROJECT_SOURCE_DIR}/docs/examples/ring.frag ${PROJECT_SOURCE_DIR}/docs/examples/blur.comp)
    add_custom_command(OUTPUT training/done.h DEPENDS codegen-trainer ${script} ${shaders} VERBATIM
        COMMAND ${CMAKE_COMMAND} -DTRAINER=$<TARGET_FILE:codegen-trainer> "-DSHADERS=${shaders}" -DGLSLANG=${GLSLANG}
                -DSPIRV_OPT=${SPIRV_OPT} -DFOLDER=${CMAKE_CURRENT_BINARY_DIR} -P ${script})
    add_custom_target(codegen-training DEPENDS training/done.h)
    add_dependencies(codegen-parts codegen-training)

    # Paths that the training misses stay optimised for speed. The header makes new counts rebuild every part.
    target_compile_options(codegen-parts PRIVATE -fprofile-use -fprofile-partial-training -Wno-missing-profile
                           -Wno-error=coverage-mismatch -include ${CMAKE_CURRENT_BINARY_DIR}/training/done.h)
endfunction()

add_codegen_objects(codegen-parts -flto)
find_program(GLSLANG glslangValidator)
find_program(SPIRV_OPT spirv-opt)
if(GLSLANG AND SPIRV_OPT AND NOT CMAKE_CROSSCOMPILING)
    add_training()
else()
    message(STATUS "Without glslangValidator and spirv-opt, the compiler is built without a profile, and is slower")
endif()

separate_arguments(user_flags UNIX_COMMAND "${CMAKE_C_FLAGS}")
add_custom_command(OUTPUT whole.o DEPENDS codegen-parts $<TARGET_OBJECTS:codegen-parts> COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${CMAKE_C_COMPILER} ${user_flags} ${tuning} -ffp-contract=off -flto=auto -r -flinker-output=nolto-rel -o whole.o
            $<TARGET_OBJECTS:codegen-parts>)
add_library(codegen STATIC whole.o)
set_target_properties(codegen PROPERTIES LINKER_LANGUAGE C)
