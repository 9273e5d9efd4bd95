pkg_check_modules(DAEMON_LIBRARIES REQUIRED IMPORTED_TARGET libnats libseccomp libsystemd libuv)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

# The compiler's identity. The list of names changes when a file goes away, which no file's own time would show.
file(GLOB_RECURSE codegen_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/codegen/*)
list(FILTER codegen_sources INCLUDE REGEX "/[^/.][^/]*\\.(c|h|def|inc|txt)$")
file(CONFIGURE OUTPUT codegen_sources.txt CONTENT "${codegen_sources}" @ONLY)
add_custom_command(OUTPUT source_hash.c VERBATIM
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DLIST_FILE=codegen_sources.txt -DOUTPUT=source_hash.c
            -P ${CMAKE_CURRENT_SOURCE_DIR}/source_hash.cmake
    DEPENDS ${codegen_sources} ${CMAKE_CURRENT_BINARY_DIR}/codegen_sources.txt source_hash.cmake)

# What shaderd and shaderctl have in common.
add_library(program STATIC
    arguments.c crash_file.c identity.c log.c paths.c process.c recipe.c request.c source_hash.c state.c
    worker_command.c)
target_link_libraries(program PUBLIC cache codegen protocol PkgConfig::ZSTD m)

file(GLOB farm_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} farm/*.c)
add_library(daemon STATIC ${farm_sources}
    caller.c channel.c chores.c config.c connection.c crashes.c figures.c gates.c handshake.c inquiries.c jobs.c lane.c
    listener.c machine.c modules.c mounts.c pool.c priority.c queue.c recompiler.c sandbox.c scrape.c server.c service.c
    settings.c shelf.c store.c tally.c worker.c)
target_link_libraries(daemon PUBLIC program PkgConfig::DAEMON_LIBRARIES)

add_executable(shaderd main.c)
target_link_libraries(shaderd PRIVATE daemon)
install(TARGETS shaderd)

add_subdirectory(shaderctl)
