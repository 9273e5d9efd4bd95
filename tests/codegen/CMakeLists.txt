add_executable(shaderd-dump EXCLUDE_FROM_ALL dump.c)
target_link_libraries(shaderd-dump PRIVATE codegen)

# The suite has its own copy of the driver, in which kernel.c stands before the front end.
set(driver ${PROJECT_SOURCE_DIR}/codegen/compile.c)
set_source_files_properties(${driver} PROPERTIES COMPILE_DEFINITIONS spirv_translate=kernel_translate)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/dump\\.c$")
shaderd_suite(codegen SOURCES ${sources} ${driver} ../shaders/harness/tools.c LIBRARIES codegen verify sim)
