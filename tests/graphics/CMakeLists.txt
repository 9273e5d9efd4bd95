shaderd_spirv(graphics-shaders shaders/graphics_corners.vert shaders/graphics_relay.frag)
file(GLOB sources CONFIGURE_DEPENDS *.c harness/*.c)
shaderd_suite(graphics SOURCES ${sources} ../shaders/harness/tools.c LIBRARIES codegen sim DEPENDS graphics-shaders)

# The demo's renderer. Nothing else needs libpng.
pkg_check_modules(PNG IMPORTED_TARGET libpng)
add_executable(render-ring EXCLUDE_FROM_ALL demo/render.c)
target_link_libraries(render-ring PRIVATE sim $<TARGET_NAME_IF_EXISTS:PkgConfig::PNG>)
