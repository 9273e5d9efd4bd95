# It must not link the compiler, whose work it checks.
file(GLOB sources CONFIGURE_DEPENDS *.c isa/*.c object/*.c rules/*.c)
list(FILTER sources EXCLUDE REGEX "/command\\.c$")
add_library(verify STATIC ${sources})
target_link_libraries(verify PUBLIC protocol)

target_sources(control PRIVATE command.c)
target_link_libraries(control PUBLIC verify)
