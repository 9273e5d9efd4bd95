/*
 * Control flow that is both C and GLSL, so each function is its own oracle. Each returns a hash of the path that it
 * took. `lane` always varies across a wave, while a and b may be uniform or constant.
 */

static uint mark(uint trail, uint place)
{
    return trail * 31u + place;
}

static uint nested_selections(uint a, uint b, uint lane)
{
    uint trail = 1u, other = b;
    if (a > b) {
        if (lane % 3u == 0u)
            trail = mark(trail, a);
        else if ((b & 1u) != 0u && mark(a, lane) % 4u != 1u)
            other = 7u;
        else
            return mark(other, 3u);
        trail = mark(trail, 4u);
    } else if (lane > 40u || mark(a, b) % 3u == 0u) {
        other = a + b;
        if (lane > 1000u)
            trail = 99u;
    }
    return mark(trail, other);
}

static uint switches_fall_through(uint a, uint b, uint lane)
{
    uint trail = 1u;
    switch (a % 9u) {
    case 3u: trail = mark(trail, 1u); /* falls through */
    case 0u:
    case 7u:
        trail = mark(trail, 2u);
        if ((lane & 1u) != 0u)
            break;
        /* falls through */
    default: trail = mark(trail, b); /* falls through */
    case 1u: trail = mark(trail, 4u); break;
    case 2u: break;
    case 5u:
        switch (lane % 4u) {
        case 0u: return mark(trail, 5u);
        case 1u: trail = mark(trail, 6u); /* falls through */
        case 2u: trail = mark(trail, 7u);
        }
        /* falls through */
    case 6u: trail = mark(trail, 8u);
    }
    switch (b) {
    case 0xffffffffu: return mark(trail, 9u);
    case 0x80000000u: return mark(trail, 10u);
    default: return trail;
    }
}

static uint switch_in_a_loop(uint a, uint b, uint lane)
{
    uint trail = 1u;
    for (uint i = 0u; i < 6u + b % 3u; i++) {
        switch ((a >> i) % 7u) {
        case 0u: continue;
        case 1u:
            if ((lane + i) % 5u == 0u)
                return mark(trail, i);
            if ((lane & 2u) != 0u)
                continue;
            /* falls through */
        case 2u: trail = mark(trail, 2u); break;
        case 4u:
            for (uint j = 0u; j < 3u; j++) {
                if (j == lane % 4u)
                    break;
                trail = mark(trail, j);
            }
        }
        trail = mark(trail, i);
    }
    return trail;
}

static uint exits_from_nested_loops(uint a, uint b, uint lane)
{
    uint trail = 1u;
    for (uint i = 0u; i < a % 5u; i++) {
        uint j = 0u;
        while (j < 4u) {
            j++;
            if ((lane + j) % 3u == 0u)
                continue;
            uint k = 0u;
            do {
                trail = mark(trail, k);
                if (trail % 23u == 0u)
                    return mark(trail, i * 16u + j);
                if ((b >> (i + k) & 1u) != 0u)
                    break;
            } while (++k < 3u);
            if (trail % 7u == 0u)
                break;
            trail = mark(trail, k);
        }
        trail = mark(trail, j);
    }
    return trail;
}

/* Each value is uniform inside the loop, but lanes leave with different ones. */
static uint uniform_values_leave_a_divergent_loop(uint a, uint b, uint lane)
{
    uint i = 0u, power = b;
    bool odd = false, seen = false;
    for (;; i++) {
        odd = !odd;
        power *= 3u;
        seen = seen || (a >> i & 3u) == 0u;
        if (i == lane % 7u)
            break;
    }
    return mark(mark(i, power), (odd ? 1u : 0u) + (seen ? 2u : 0u));
}

static uint values_rotate(uint a, uint b, uint lane)
{
    uint p = a, q = b, r = lane, previous = 0u;
    bool left = a > b, right = lane > 9u;
    for (uint i = 0u; i < a % 7u; i++) {
        previous = p;
        p = q;
        q = r;
        r = previous;
        bool held = left;
        left = right;
        right = held;
    }
    return mark(mark(mark(p, q), mark(r, previous)), (left ? 1u : 0u) + (right ? 2u : 0u));
}

static uint counted_loops(uint a, uint b, uint lane)
{
    uint trail = lane;
    for (uint i = 5u; i < 5u; i++)
        trail = 0u;
    for (int i = 7; i >= -2; i -= 3)
        trail = mark(trail, i < 0 ? a : b);
    for (uint i = 0xfffffffeu; i != 2u; i++)
        trail = mark(trail, i);
    for (uint i = 1u; i <= 64u; i <<= 1)
        for (uint j = 0u; j < i && j < 3u; j++)
            trail = (a & i) != 0u ? mark(trail, j) : trail;
    for (uint i = 0u; i < 8u; i++) {
        if (i == lane % 11u)
            break;
        trail = mark(trail, i);
    }
    for (uint i = 0u; i < 150u; i++)
        trail += i ^ b;
    do {
        if (a > b)
            break;
        trail = mark(trail, 1u);
    } while (false);
    return trail;
}

static uint first_set_bit_from(uint bits, uint start)
{
    for (uint i = start; i < start + 6u; i++)
        if ((bits >> (i & 31u) & 1u) != 0u)
            return i + 1u;
    return start + 7u;
}

/* Once inlined, the calls put loops with returns in the header and in the continue construct. */
static uint calls_in_a_loop_header(uint a, uint b, uint lane)
{
    uint trail = 1u;
    for (uint i = lane % 3u; i < 30u && first_set_bit_from(b, i) % 8u != 0u; i = first_set_bit_from(a, i)) {
        if (i % 4u == 1u)
            continue;
        trail = mark(trail, i);
    }
    return trail;
}
