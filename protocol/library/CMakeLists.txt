# libshaderd has its own copy of protocol/'s code: position-independent, and free of link-time optimisation, which
# would tie the static library to one compiler. Each function has a section, so that what only a daemon needs drops out.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set(headers ${PROJECT_SOURCE_DIR}/protocol/include)
set(dependencies ${PROTOCOL_LIBRARIES_LDFLAGS} -pthread)

file(GLOB own_sources CONFIGURE_DEPENDS *.c)
add_library(library-objects OBJECT ${sources} ${own_sources})
target_include_directories(library-objects PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(library-objects PRIVATE -ffunction-sections -fdata-sections -fno-semantic-interposition)
target_link_libraries(library-objects PUBLIC PkgConfig::PROTOCOL_LIBRARIES)

add_library(libshaderd SHARED $<TARGET_OBJECTS:library-objects>)
target_link_libraries(libshaderd PRIVATE ${dependencies})
target_link_options(libshaderd PRIVATE LINKER:--version-script=${exports},--gc-sections)
set_target_properties(libshaderd PROPERTIES EXPORT_NAME shaderd SOVERSION 1 LINK_DEPENDS ${exports})

# An archive has no list of exports. Ours holds one object, in which every other name is local and so cannot clash.
add_custom_command(OUTPUT shaderd.o DEPENDS library-objects $<TARGET_OBJECTS:library-objects>
    COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${CMAKE_LINKER} -r -o shaderd.o $<TARGET_OBJECTS:library-objects>
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=shaderd_* shaderd.o)
add_library(libshaderd-static STATIC shaderd.o)
target_link_libraries(libshaderd-static INTERFACE ${dependencies})
set_target_properties(libshaderd-static PROPERTIES EXPORT_NAME static LINKER_LANGUAGE C)

foreach(library libshaderd libshaderd-static)
    set_target_properties(${library} PROPERTIES OUTPUT_NAME shaderd)
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${headers}>)
endforeach()

# Both kinds of package file find the prefix from their own place, since it may be chosen at installation.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/shaderd)
file(RELATIVE_PATH pkgconfig_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(REGEX REPLACE "/$" "" pkgconfig_to_prefix ${pkgconfig_to_prefix})
list(JOIN PROTOCOL_LIBRARIES_STATIC_LIBRARIES " -l" static_libraries)
configure_file(shaderd.pc.in shaderd.pc @ONLY)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(shaderd-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS libshaderd libshaderd-static EXPORT shaderd INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT shaderd NAMESPACE shaderd:: FILE shaderd-config.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/shaderd-config-version.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/shaderd.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${headers}/shaderd.h TYPE INCLUDE)
