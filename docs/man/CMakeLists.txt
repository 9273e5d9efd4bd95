# Each page takes its reference from the program or the header that it describes, so it cannot fall behind.
set(header ${PROJECT_SOURCE_DIR}/protocol/include/shaderd.h)

function(manual_page page variable source)
    string(REGEX MATCH "[0-9]$" section ${page})
    add_custom_command(OUTPUT ${page} DEPENDS ${page}.in page.awk ${source} VERBATIM
        COMMAND ${CMAKE_COMMAND} -E env ${variable}=${source} awk -v version=${PROJECT_VERSION} -v out=${page}
                -f ${CMAKE_CURRENT_SOURCE_DIR}/page.awk ${CMAKE_CURRENT_SOURCE_DIR}/${page}.in)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endfunction()

manual_page(shaderd.1 PROGRAM $<TARGET_FILE:shaderd>)
manual_page(shaderctl.1 PROGRAM $<TARGET_FILE:shaderctl>)
manual_page(libshaderd.3 HEADER ${header})
add_custom_target(manual ALL DEPENDS shaderd.1 shaderctl.1 libshaderd.3)
add_dependencies(manual shaderd shaderctl)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC PATTERN man EXCLUDE PATTERN __pycache__ EXCLUDE)
