pkg_check_modules(PROTOCOL_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL jansson libcrypto libssl libzstd msgpack)

file(GLOB sources CONFIGURE_DEPENDS *.c object/*.c)
file(RELATIVE_PATH libdir_to_bindir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
add_compile_definitions(LIBDIR_TO_BINDIR="${libdir_to_bindir}")

add_library(protocol STATIC ${sources})
target_include_directories(protocol PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(protocol PUBLIC PkgConfig::PROTOCOL_LIBRARIES)

# The library compiles these sources too, and the linter should read them once.
set_target_properties(protocol PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_subdirectory(library)
