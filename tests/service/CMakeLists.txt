shaderd_spirv(service-shaders service_plain.comp service_specs.comp service_types.comp service_entries.spvasm
              service_vertex.vert service_fragment.frag service_stages.spvasm service_slow.comp)

shaderd_suite(protocol SOURCES test_framing.c test_messages.c LIBRARIES protocol)
shaderd_suite(cache SOURCES test_cache.c LIBRARIES cache)
shaderd_suite(daemon SOURCES test_arguments.c test_canonical.c test_pool.c test_sandbox.c test_settings.c test_state.c
              LIBRARIES daemon control DEPENDS service-shaders)

# The end-to-end tests speak to the programs through Python's stock msgpack, which shares no code with ours. Debian's
# modules are for Debian's interpreter.
find_program(SERVICE_PYTHON python3 HINTS /usr/bin)
add_dependencies(suites shaderd shaderctl service-shaders)
set(topics wire scheduling keys pipelines storage faults isolation access operations lifecycle shaderctl)

# A sanitizer has an allocator of its own.
if(NOT SHADERD_SANITIZE)
    add_library(count-calls MODULE EXCLUDE_FROM_ALL count_calls.c)
    set_target_properties(count-calls PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
    add_dependencies(suites count-calls)
    list(APPEND topics thrift)
endif()

foreach(topic ${topics})
    add_test(NAME service-${topic} COMMAND ${SERVICE_PYTHON} -B -m unittest test_${topic}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(service-${topic} PROPERTIES ENVIRONMENT BUILD_DIR=${CMAKE_BINARY_DIR})
endforeach()

# ThreadSanitizer excludes the other sanitizers, and needs its own copy of the code that has threads.
if(NOT SHADERD_SANITIZE)
    add_executable(shaderd-races EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/daemon/main.c ${PROJECT_SOURCE_DIR}/protocol/tls.c)
    foreach(library cache daemon)
        get_target_property(sources ${library} SOURCES)
        list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/${library}/)
        target_sources(shaderd-races PRIVATE ${sources})
    endforeach()
    set_target_properties(shaderd-races PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF EXPORT_COMPILE_COMMANDS OFF)
    target_compile_options(shaderd-races PRIVATE -fsanitize=thread -g -O1)
    target_link_options(shaderd-races PRIVATE -fsanitize=thread)
    target_link_libraries(shaderd-races PRIVATE daemon)
    add_dependencies(suites shaderd-races)
    add_test(NAME service-races WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
             COMMAND ${SERVICE_PYTHON} -B -m unittest test_faults.Load test_storage.Chores test_access.Tls)
    set_tests_properties(service-races PROPERTIES
        ENVIRONMENT "BUILD_DIR=${CMAKE_BINARY_DIR};DAEMON=${CMAKE_BINARY_DIR}/shaderd-races")
endif()
