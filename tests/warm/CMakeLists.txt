shaderd_spirv(warm-shaders warm_geometry.geom warm_hungry.comp warm_lengths.comp warm_resources.comp)
shaderd_suite(occupancy SOURCES test_occupancy.c LIBRARIES codegen)
shaderd_suite(bundle SOURCES test_bundle.c LIBRARIES cache)
shaderd_suite(implied-layout SOURCES test_implied_layout.c LIBRARIES control DEPENDS warm-shaders)

# End-to-end tests, on the harness and the shaders of the service's.
add_dependencies(suites warm-shaders)
foreach(topic bundles captures damage inputs refresh running report why_miss)
    add_test(NAME warm-${topic} COMMAND ${SERVICE_PYTHON} -B -m unittest test_warm_${topic}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(warm-${topic} PROPERTIES
        ENVIRONMENT "BUILD_DIR=${CMAKE_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/service")
endforeach()
