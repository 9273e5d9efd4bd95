pkg_check_modules(PROTOCOL_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL jansson libcrypto libssl libzstd msgpack)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(protocol STATIC ${sources})
target_include_directories(protocol PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(protocol PUBLIC PkgConfig::PROTOCOL_LIBRARIES)
