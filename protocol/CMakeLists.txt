pkg_check_modules(PROTOCOL_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL msgpack)

add_library(protocol STATIC address.c buffer.c client.c error.c fields.c inbox.c message.c pack.c params.c scan.c)
target_include_directories(protocol PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(protocol PUBLIC PkgConfig::PROTOCOL_LIBRARIES)
