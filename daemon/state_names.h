/*
 * The names of the pipeline state's values, for the daemon that reads them and for warm-up, which writes them.
 */
#ifndef DAEMON_STATE_NAMES_H
#define DAEMON_STATE_NAMES_H

/* Each in the order of Vulkan's numbers. */
static const char *const filters[] = {"nearest", "linear"};
static const char *const address_modes[] = {"repeat", "mirrored_repeat", "clamp_to_edge", "clamp_to_border",
                                            "mirror_clamp_to_edge"};
static const char *const compare_ops[] = {
    "never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always"};
static const char *const border_colors[] = {"float_transparent_black", "int_transparent_black", "float_opaque_black",
                                            "int_opaque_black",        "float_opaque_white",    "int_opaque_white"};
static const char *const rates[] = {"vertex", "instance"};
static const char *const polygon_modes[] = {"fill", "line", "point"};
static const char *const topologies[] = {
    "point_list",
    "line_list",
    "line_strip",
    "triangle_list",
    "triangle_strip",
    "triangle_fan",
    "line_list_with_adjacency",
    "line_strip_with_adjacency",
    "triangle_list_with_adjacency",
    "triangle_strip_with_adjacency",
};
static const char *const blend_factors[] = {
    "zero",
    "one",
    "src_color",
    "one_minus_src_color",
    "dst_color",
    "one_minus_dst_color",
    "src_alpha",
    "one_minus_src_alpha",
    "dst_alpha",
    "one_minus_dst_alpha",
    "constant_color",
    "one_minus_constant_color",
    "constant_alpha",
    "one_minus_constant_alpha",
    "src_alpha_saturate",
    "src1_color",
    "one_minus_src1_color",
    "src1_alpha",
    "one_minus_src1_alpha",
};

/* In the order of CodegenDynamic's bits. The stride, which never reaches the code, has none. */
static const char *const dynamic_parts[] = {
    "vertex_input",      "topology",   "polygon_mode", "samples",       "sample_locations",
    "alpha_to_coverage", "write_mask", "blend",        "vertex_stride",
};

#endif
