add_library(control STATIC compile.c files.c inspect.c link.c object.c spec.c stats.c)
target_link_libraries(control PUBLIC program codegen)

add_executable(shaderctl main.c)
target_link_libraries(shaderctl PRIVATE control)
add_dependencies(shaderctl shaderd)
install(TARGETS shaderctl)
