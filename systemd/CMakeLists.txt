# The units name the installed daemon, and the prefix is not known until the installation.
install(CODE "
    set(bindir \"${CMAKE_INSTALL_BINDIR}\")
    set(built_daemon \"$<TARGET_FILE:shaderd>\")
    set(staging \"${CMAKE_CURRENT_BINARY_DIR}\")
    include(\"${CMAKE_CURRENT_SOURCE_DIR}/install_units.cmake\")")
install(FILES system/shaderd.socket DESTINATION lib/systemd/system)
install(FILES sysusers.conf DESTINATION lib/sysusers.d RENAME shaderd.conf)
