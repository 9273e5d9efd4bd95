shaderd_spirv(farm-shaders farm_long.comp)

# End-to-end tests against nats-server, on the harness and the shaders of the service's.
add_dependencies(suites farm-shaders)
foreach(topic work faults trust)
    add_test(NAME farm-${topic} COMMAND ${SERVICE_PYTHON} -B -m unittest test_farm_${topic}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(farm-${topic} PROPERTIES
        ENVIRONMENT "BUILD_DIR=${CMAKE_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/service")
endforeach()
