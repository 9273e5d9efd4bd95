pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

add_library(control STATIC
    bundle.c bundle_check.c bundler.c compile.c differences.c farm.c files.c inspect.c json.c link.c registers.c
    replay.c spec.c stats.c targets.c timing.c why_miss.c)
target_link_libraries(control PUBLIC program codegen PkgConfig::JANSSON)
add_subdirectory(verify)
add_subdirectory(warm)

add_executable(shaderctl main.c)
target_link_libraries(shaderctl PRIVATE control)
add_dependencies(shaderctl shaderd)
install(TARGETS shaderctl)
