add_executable(shaderd-dump EXCLUDE_FROM_ALL dump.c)
target_link_libraries(shaderd-dump PRIVATE codegen)

# kernel.c stands in for the front end in a second copy of the driver, whose functions are named kernel_codegen_*.
set(driver ${PROJECT_SOURCE_DIR}/codegen/compile.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${driver})
set(definition "^[A-Za-z][^(]*(codegen_[a-z_]+)\\(.*")
file(STRINGS ${driver} renamings REGEX ${definition})
list(TRANSFORM renamings REPLACE ${definition} "\\1=kernel_\\1")
set_source_files_properties(${driver} PROPERTIES COMPILE_DEFINITIONS "spirv_translate=kernel_translate;${renamings}")

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/dump\\.c$")
shaderd_suite(codegen SOURCES ${sources} ${driver} ../shaders/harness/tools.c LIBRARIES codegen verify sim)
