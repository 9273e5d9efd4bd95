// A horizontal Gaussian blur. Each workgroup reads its row of pixels once, into shared memory.
#version 450

const int WIDTH = 64;
layout(constant_id = 0) const int RADIUS = 4;

layout(local_size_x = WIDTH) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba8) writeonly uniform image2D blurred;
layout(push_constant) uniform Settings { float sigma; };

shared vec4 row[WIDTH + 2 * RADIUS];

void main()
{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = textureSize(source, 0);
    int lane = int(gl_LocalInvocationID.x), left = pixel.x - lane - RADIUS;
    for (int i = lane; i < row.length(); i += WIDTH)
        row[i] = texelFetch(source, ivec2(clamp(left + i, 0, size.x - 1), pixel.y), 0);
    barrier();

    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int i = -RADIUS; i <= RADIUS; i++) {
        float weight = exp(-0.5 * i * i / (sigma * sigma));
        sum += weight * row[lane + RADIUS + i];
        total += weight;
    }
    if (pixel.x < size.x)
        imageStore(blurred, pixel, sum / total);
}
