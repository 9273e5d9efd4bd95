file(GLOB sources CONFIGURE_DEPENDS *.c harness/*.c)
shaderd_suite(shaders SOURCES ${sources} LIBRARIES codegen sim)
