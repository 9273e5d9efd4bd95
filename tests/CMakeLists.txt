# A plain build makes only the programs. The target `suites` builds the tests, and ctest runs them.
pkg_check_modules(CRITERION IMPORTED_TARGET GLOBAL criterion)
add_custom_target(suites)

# shaderd_suite(NAME SOURCES file... [LIBRARIES target...] [DEPENDS target...])
# Adds the Criterion program test-NAME and the test NAME. Its sources may use SOURCE_DIR, the root of the
# repository, and BUILD_DIR, which holds the programs.
function(shaderd_suite name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;DEPENDS")
    add_executable(test-${name} EXCLUDE_FROM_ALL ${arg_SOURCES})
    target_include_directories(test-${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_definitions(test-${name} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${CMAKE_BINARY_DIR}")
    target_link_libraries(test-${name} PRIVATE ${arg_LIBRARIES} $<TARGET_NAME_IF_EXISTS:PkgConfig::CRITERION> m)
    if(arg_DEPENDS)
        add_dependencies(test-${name} ${arg_DEPENDS})
    endif()
    add_dependencies(suites test-${name})
    add_test(NAME ${name} COMMAND test-${name})
    # Criterion counts a test as passed before the leak check at its exit.
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "ERROR: LeakSanitizer" TIMEOUT 900)
endfunction()

# shaderd_spirv(TARGET file...)
# Adds a target that turns each GLSL file (NAME.comp) or assembly file (NAME.spvasm) into BUILD_DIR/spirv/NAME.spv.
function(shaderd_spirv target)
    foreach(file IN LISTS ARGN)
        get_filename_component(source ${file} ABSOLUTE)
        get_filename_component(stem ${file} NAME_WLE)
        set(module ${CMAKE_BINARY_DIR}/spirv/${stem}.spv)
        if(file MATCHES "\\.spvasm$")
            set(translate spirv-as)
        else()
            set(translate glslangValidator --quiet)
        endif()
        add_custom_command(OUTPUT ${module} DEPENDS ${source} VERBATIM
            COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_BINARY_DIR}/spirv
            COMMAND ${translate} --target-env vulkan1.1 ${source} -o ${module})
        list(APPEND modules ${module})
    endforeach()
    add_custom_target(${target} DEPENDS ${modules})
endfunction()

add_subdirectory(sim)
add_subdirectory(shaders)
add_subdirectory(graphics)
add_subdirectory(bench)
add_subdirectory(service)
add_subdirectory(library)
add_subdirectory(warm)
add_subdirectory(farm)
add_subdirectory(codegen)
add_subdirectory(verify)
add_subdirectory(fuzz)
