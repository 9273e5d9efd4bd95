add_executable(shaderd-dump dump.c)
target_link_libraries(shaderd-dump PRIVATE codegen)
