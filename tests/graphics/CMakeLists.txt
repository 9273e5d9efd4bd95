shaderd_spirv(graphics-shaders shaders/graphics_corners.vert shaders/graphics_relay.frag)
file(GLOB sources CONFIGURE_DEPENDS *.c harness/*.c)
shaderd_suite(graphics SOURCES ${sources} ../shaders/harness/tools.c LIBRARIES codegen sim DEPENDS graphics-shaders)
