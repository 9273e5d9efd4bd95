file(GLOB sources CONFIGURE_DEPENDS radv/*.c)
add_executable(radv-peer EXCLUDE_FROM_ALL ${sources})
target_include_directories(radv-peer PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(radv-peer PRIVATE vulkan)
