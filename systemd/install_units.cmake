# Fills in the units' templates and installs them. Takes bindir, built_daemon and staging.
cmake_policy(VERSION 3.25)

get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
get_filename_component(program "${bindir}/shaderd" ABSOLUTE BASE_DIR "${prefix}")
string(REPLACE "%" "%%" program "${program}")
if(program MATCHES " ")
    set(program "\"${program}\"")
endif()

execute_process(COMMAND "${built_daemon}" --version OUTPUT_VARIABLE version COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE ".*compiler ([^)]+).*" "\\1" identity "${version}")

# Two installations may run at once.
string(RANDOM unique)
foreach(unit system/shaderd.service system/shaderd-node.service user/shaderd.service user/shaderd.socket)
    get_filename_component(scope ${unit} DIRECTORY)
    configure_file("${CMAKE_CURRENT_LIST_DIR}/${unit}.in" "${staging}/${unique}/${unit}" @ONLY NO_SOURCE_PERMISSIONS)
    file(INSTALL "${staging}/${unique}/${unit}" DESTINATION "${prefix}/lib/systemd/${scope}")
endforeach()
file(REMOVE_RECURSE "${staging}/${unique}")
