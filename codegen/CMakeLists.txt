pkg_check_modules(MSGPACK REQUIRED IMPORTED_TARGET GLOBAL msgpack)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(codegen STATIC ${sources})
target_include_directories(codegen PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(codegen PRIVATE PkgConfig::MSGPACK m)
