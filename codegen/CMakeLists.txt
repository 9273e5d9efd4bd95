pkg_check_modules(MSGPACK REQUIRED IMPORTED_TARGET GLOBAL msgpack)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(codegen STATIC ${sources})
target_include_directories(codegen PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(codegen PRIVATE PkgConfig::MSGPACK m)

# Error messages name what they refuse. The names come from the SPIR-V headers.
find_file(SPIRV_HEADER spirv/unified1/spirv.h REQUIRED)
set(name_pattern "^    Spv(Op|Capability|BuiltIn|ExecutionModel|ExecutionMode|StorageClass)([A-Z][A-Za-z0-9_]*) = ([0-9]+),$")
file(STRINGS ${SPIRV_HEADER} names REGEX ${name_pattern})
list(TRANSFORM names REPLACE ${name_pattern} "NAME(\\1, \\2, \\3)")
list(JOIN names "\n" names)
file(CONFIGURE OUTPUT spirv_names.def CONTENT "${names}\n")
target_include_directories(codegen PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# So does the word in which each instruction has its result id.
set(result_pattern "^    case (SpvOp[A-Za-z0-9_]+): .hasResult = true. .hasResultType = (true|false). break.$")
file(READ ${SPIRV_HEADER} results)
string(REPLACE ";" "," results "${results}")
string(REPLACE "\n" ";" results "${results}")
list(FILTER results INCLUDE REGEX ${result_pattern})
list(TRANSFORM results REPLACE ${result_pattern} "RESULT(\\1, \\2)")
list(JOIN results "\n" results)
file(CONFIGURE OUTPUT spirv_results.def CONTENT "${results}\n")
