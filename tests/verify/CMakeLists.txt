add_executable(verify-words EXCLUDE_FROM_ALL words.c)
target_link_libraries(verify-words PRIVATE verify)
add_dependencies(suites verify-words)

file(GLOB suite CONFIGURE_DEPENDS suite/*.c)
shaderd_suite(verify SOURCES ${suite} LIBRARIES verify DEPENDS shaderctl)
