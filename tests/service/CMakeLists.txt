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
foreach(topic wire scheduling keys pipelines storage faults isolation access operations lifecycle shaderctl)
    add_test(NAME service-${topic} COMMAND ${SERVICE_PYTHON} -B -m unittest test_${topic}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(service-${topic} PROPERTIES ENVIRONMENT BUILD_DIR=${CMAKE_BINARY_DIR})
endforeach()
