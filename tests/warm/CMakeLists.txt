shaderd_spirv(warm-shaders warm_geometry.geom warm_hungry.comp)
shaderd_suite(occupancy SOURCES test_occupancy.c LIBRARIES codegen)

# End-to-end tests, on the harness and the shaders of the service's.
add_dependencies(suites warm-shaders)
foreach(topic captures damage inputs running report)
    add_test(NAME warm-${topic} COMMAND ${SERVICE_PYTHON} -B -m unittest test_warm_${topic}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(warm-${topic} PROPERTIES
        ENVIRONMENT "BUILD_DIR=${CMAKE_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/service")
endforeach()
