pkg_check_modules(WARM_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL sqlite3 zlib)

# The report's page is one string in the program, with its style and its script in place.
set(page_files report/page.html report/page.css report/page.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
file(READ report/page.css STYLE)
file(READ report/page.js SCRIPT)
configure_file(report/page.html page.html @ONLY)
file(READ ${CMAKE_CURRENT_BINARY_DIR}/page.html page HEX)
string(REGEX REPLACE "(..)" "0x\\1," page "${page}")
file(CONFIGURE OUTPUT report_page.inc CONTENT "${page}\n")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
target_sources(control PRIVATE ${sources})
target_include_directories(control PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(control PUBLIC PkgConfig::WARM_LIBRARIES)
