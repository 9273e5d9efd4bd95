# The library does not link the compiler: only the runner knows both.
file(GLOB sources CONFIGURE_DEPENDS *.c isa/*.c core/*.c engine/*.c host/*.c radv/replay.c)
add_library(sim STATIC ${sources})
target_include_directories(sim PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(sim PRIVATE -frounding-math) # the ALU sets the host's rounding mode
target_link_libraries(sim PUBLIC PkgConfig::MSGPACK m)

add_library(sim-job STATIC runner/files.c runner/job.c)
target_link_libraries(sim-job PUBLIC sim)

add_library(sim-check STATIC runner/check.c)
target_link_libraries(sim-check PUBLIC sim verify)

add_executable(shaderd-sim runner/aco.c runner/compile.c runner/main.c)
target_link_libraries(shaderd-sim PRIVATE sim-job sim-check codegen)

# The two programs that need Vulkan are optional. They end without freeing the driver, so sanitizers would object.
pkg_check_modules(VULKAN QUIET IMPORTED_TARGET vulkan)
pkg_check_modules(DRM QUIET libdrm)
if(VULKAN_FOUND AND NOT SHADERD_SANITIZE)
    add_library(sim-vulkan STATIC vulkan/bindings.c vulkan/device.c vulkan/pipeline.c vulkan/storage.c)
    target_link_libraries(sim-vulkan PUBLIC sim-job PkgConfig::VULKAN)
    add_executable(shaderd-lavapipe vulkan/lavapipe.c)
    target_link_libraries(shaderd-lavapipe PRIVATE sim-vulkan)

    if(DRM_FOUND)
        add_executable(radv-record radv/record.c)
        target_include_directories(radv-record SYSTEM PRIVATE ${DRM_INCLUDE_DIRS})
        target_link_libraries(radv-record PRIVATE sim-vulkan ${CMAKE_DL_LIBS})
        set_target_properties(radv-record PROPERTIES ENABLE_EXPORTS ON) # the driver must find its ioctl
        add_dependencies(shaderd-sim radv-record)
    endif()
endif()

file(GLOB suite CONFIGURE_DEPENDS suite/*.c)
shaderd_suite(sim SOURCES ${suite} LIBRARIES sim-job sim-check)
