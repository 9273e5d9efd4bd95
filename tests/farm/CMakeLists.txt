shaderd_spirv(farm-shaders farm_long.comp)

# End-to-end tests against nats-server, on the harness and the shaders of the service's. They mostly wait, for a
# timeout or a drain, so the files run side by side.
add_dependencies(suites farm-shaders)
add_test(NAME farm WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
         COMMAND sh -c "printf 'test_farm_%s\\n' faults work trust | xargs -n 1 -P 3 \"$0\" -B -m unittest" ${SERVICE_PYTHON})
set_tests_properties(farm PROPERTIES
    ENVIRONMENT "BUILD_DIR=${CMAKE_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/service")
