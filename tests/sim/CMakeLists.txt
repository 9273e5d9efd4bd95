# The library does not link the compiler: only the runner knows both.
file(GLOB sources CONFIGURE_DEPENDS *.c isa/*.c core/*.c engine/*.c host/*.c)
add_library(sim STATIC ${sources})
target_include_directories(sim PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(sim PUBLIC PkgConfig::MSGPACK m)

add_library(sim-job STATIC runner/files.c runner/job.c)
target_link_libraries(sim-job PUBLIC sim)

add_executable(shaderd-sim runner/compile.c runner/main.c)
target_link_libraries(shaderd-sim PRIVATE sim-job codegen)

file(GLOB suite CONFIGURE_DEPENDS suite/*.c)
shaderd_suite(sim SOURCES ${suite} LIBRARIES sim-job)
