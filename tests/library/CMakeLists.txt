shaderd_spirv(library-shaders library_gather.comp library_quad_vertex.vert library_quad_fragment.frag)
shaderd_suite(library SOURCES fixture.c test_bundles.c test_ledger.c test_programs.c test_requests.c test_tables.c
              test_tls.c test_wire.c LIBRARIES library-objects codegen sim
              DEPENDS shaderd shaderctl library-shaders service-shaders)

function(library_driver name)
    add_executable(${name} EXCLUDE_FROM_ALL fixture.c stress.c ${ARGN})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_definitions(${name} PRIVATE BUILD_DIR="${CMAKE_BINARY_DIR}")
    add_dependencies(${name} shaderd service-shaders)
endfunction()

library_driver(library-stress)
target_link_libraries(library-stress PRIVATE libshaderd protocol)
add_dependencies(suites library-stress)
add_test(NAME library-stress COMMAND library-stress 5)

# ThreadSanitizer excludes the other sanitizers, and needs its own copy of the library.
if(NOT SHADERD_SANITIZE)
    library_driver(library-races $<TARGET_PROPERTY:library-objects,SOURCES>)
    set_target_properties(library-races PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF EXPORT_COMPILE_COMMANDS OFF)
    target_compile_definitions(library-races PRIVATE $<TARGET_PROPERTY:library-objects,COMPILE_DEFINITIONS>)
    target_compile_options(library-races PRIVATE -fsanitize=thread -g -O1)
    target_link_options(library-races PRIVATE -fsanitize=thread)
    target_link_libraries(library-races PRIVATE PkgConfig::PROTOCOL_LIBRARIES)
    add_dependencies(suites library-races)
    add_test(NAME library-races COMMAND library-races 5)
endif()

add_executable(frame-loop EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/docs/examples/frame_loop.c)
target_link_libraries(frame-loop PRIVATE libshaderd)
add_dependencies(suites frame-loop)

# A sanitized library cannot be linked as a user would link it.
if(NOT SHADERD_SANITIZE)
    add_dependencies(suites libshaderd-static manual)
    add_test(NAME library-install COMMAND ${SERVICE_PYTHON} -B -m unittest test_install
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(library-install PROPERTIES ENVIRONMENT "BUILD_DIR=${CMAKE_BINARY_DIR};CMAKE=${CMAKE_COMMAND}")
endif()
