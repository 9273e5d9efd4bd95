#include "tests/graphics/harness/quad_program.h"

#include <stdlib.h>

/* In the order of the table below. */
typedef enum {
    MIX,
    SWAP,
    LOAD,
    PUT,
    GET,
    ASK_HELPER,
    STORE,
    PAINT,
    ADD,
    SWAP_LOOP,
    SUM,
    SCAN,
    DX,
    DY,
    WIDTH,
    SAMPLE,
    SAMPLE_CHOSEN,
    ACROSS,
    BROADCAST,
    KILL,
    KILL_NEGATIVE,
    KILL_UNLESS,
    DIE,
    IF_QUAD,
    IF_UNIFORM,
    LOOP,
    CALL,
    IF_LANE,
    IF_ODD,
    IF_DOOMED,
    LANE_LOOP,
    IF_LIVE,
    IF_EXACT,
    BREAK,
    CONTINUE,
    RETURN,
    ELSE,
    END,
    WORD_COUNT
} Word;

/* In the GLSL, N is the word's place in its program, and i counts the turns of the innermost loop. */
static const struct {
    const char *name, *glsl;
} words[WORD_COUNT] = {
    {"mix", "a = (a * 5 + b + i + 1) & 31;"},
    {"swap", "{ int old = a; a = b; b = old; }"},
    {"load", "a = int(inputs[(pixel + a) & 1023].lane_bits & 31);"},
    {"put", "list[b] = a;"},
    {"get", "a = list[(b + (a & 1)) & 31];"},
    {"helper", "a = (a + (helperInvocationEXT() ? 7 : 2)) & 31;"},

    {"store", "memory[pixel].stored = (memory[pixel].stored * 3 + a + 1) & 0xffff;"},
    {"paint", "imageStore(canvas, ivec2(pixel & 31, pixel >> 5), ivec4(a + 1));"},
    {"add", "e += atomicAdd(memory[pixel].added, a + 1);"},
    {"swap_loop", "for (int seen = 0;;) { int was = atomicCompSwap(memory[pixel & ~3].swapped, seen, seen + a + 1);"
                  "if (was == seen) break; seen = was; }"},
    {"sum", "e += subgroupClusteredAdd(helperInvocationEXT() ? 0 : a, 4);"},
    {"scan", "{ bool odd = !helperInvocationEXT() && (a & 1) != 0; e += 1 + subgroupInclusiveAdd(int(odd)) -"
             "int(subgroupBallotInclusiveBitCount(subgroupBallot(odd))); }"},

    {"dx", "a = (b + int(dFdxFine(float(a)))) & 31;"},
    {"dy", "a = (b + int(dFdyFine(float(a)))) & 31;"},
    {"width", "a = (b + int(fwidthCoarse(float(a)))) & 31;"},
    {"sample", "a = (b + int(texture(textures[0], vec2(a, 0) / 32).x)) & 31;"},
    {"sample_chosen", "a = (b + int(texture(textures[int(place.z)], vec2(0, a) / 32).x)) & 31;"},
    {"across", "a = (b + subgroupQuadSwapDiagonal(a)) & 31;"},
    {"broadcast", "a = (b + subgroupQuadBroadcast(a, 2)) & 31;"},

    {"kill", "KILL(if (own.is_doomed != 0))"},
    {"kill_negative", "KILL(if (own.nan_or_negative < 0))"},
    {"kill_unless", "KILL(if (!(own.nan_or_negative < 0)) {} else)"},
    {"die", "KILL(;)"},

    {"quad{", "if (PICK(own.quad_bits, 1) != 0) {"},
    {"uniform{", "if (PICK(uniform_bits, 1) != 0) {"},
    {"loop{", "for (int turns = PICK(own.quad_bits, 3), i = 0; i < turns; i++) {"},
    {"call{", NULL},
    {"lane{", "if (PICK(own.lane_bits, 1) != 0) {"},
    {"odd{", "if ((a & 1) != 0) {"},
    {"doomed{", "if (own.is_doomed != 0) {"},
    {"lane_loop{", "for (int turns = PICK(own.lane_bits, 3), i = 0; i < turns; i++) {"},
    {"live{", "if (!helperInvocationEXT()) {"},
    {"exact{", "if ((e & 1) != 0) {"},

    {"break", "break;"},
    {"continue", "continue;"},
    {"return", "return;"},
    {"}else{", "} else {"},
    {"}", "}"},
};

static const char declarations[] = "layout(constant_id = 0) const int PROGRAM = 0;\n"
                                   "layout(constant_id = 1) const int KIND = 0;\n"
                                   "layout(location = 0) in vec4 place;\n"
                                   "layout(location = 0) out ivec4 colour;\n"
                                   "struct Input { uint is_doomed, lane_bits, quad_bits; float nan_or_negative; };\n"
                                   "struct Memory { int stored, added, swapped; };\n"
                                   "layout(binding = 0) readonly buffer Inputs { Input inputs[]; };\n"
                                   "layout(binding = 1) buffer Memories { Memory memory[]; };\n"
                                   "layout(binding = 2, r32i) uniform iimage2D canvas;\n"
                                   "layout(binding = 3) uniform sampler2D textures[2];\n"
                                   "layout(push_constant) uniform Push { uint uniform_bits; };\n"
                                   "#define KILL(when) if (KIND == 0) { when demote; } if (KIND == 1) { when discard; }"
                                   "    if (KIND == 2) { when terminateInvocation; }\n"
                                   "#define PICK(bits, mask) int(bits >> ((N + i) & 15) & mask)\n"
                                   "Input own;\n"
                                   "int pixel, a, b, e, list[80];\n";

enum { MAX_WORDS = 128, ALL_LANES = 15 };

typedef struct {
    Word words[MAX_WORDS];
    unsigned count;
} Program;

static Program parse(const char *text)
{
    Program program = {0};
    for (size_t length; *(text += strspn(text, " ")); text += length) {
        length = strcspn(text, " ");
        Word word = 0;
        while (word < WORD_COUNT && (strncmp(text, words[word].name, length) != 0 || words[word].name[length]))
            word++;
        if (word == WORD_COUNT || program.count == MAX_WORDS - 1)
            cr_assert_fail("cannot read \"%s\"", text);
        program.words[program.count++] = word;
    }
    program.words[program.count] = END;
    return program;
}

static bool opens_block(Word word)
{
    return word >= IF_QUAD && word <= IF_EXACT;
}

/* GLSL */

/* Returns the place of the word that ends the function. Those that it calls come before it. */
static unsigned write_function(const Program *program, size_t number, unsigned first, Bytes *out)
{
    Bytes body = {0};
    bytes_print(&body, "void run_%zu_%u(int i)\n{\n", number, first);
    unsigned at = first;
    for (unsigned depth = 0; depth > 0 || program->words[at] != END; at++) {
        Word word = program->words[at];
        if (word == CALL) {
            bytes_print(&body, "run_%zu_%u(i);\n", number, at + 1);
            at = write_function(program, number, at + 1, out);
            continue;
        }
        if (opens_block(word))
            bytes_print(&body, "#undef N\n#define N %u\n", at);
        bytes_print(&body, "%s\n", words[word].glsl);
        depth += opens_block(word) - (word == END);
    }
    bytes_print(out, "%s}\n", body.data);
    free(body.data);
    return at;
}

Bytes quad_program_glsl(const char *const *programs, size_t count)
{
    Bytes out = {0};
    bytes_print(&out, "%s", declarations);
    for (size_t number = 0; number < count; number++) {
        Program program = parse(programs[number]);
        bytes_print(&out, "// %s\n", programs[number]);
        write_function(&program, number, 0, &out);
    }
    bytes_print(&out, "void main()\n{\n"
                      "ivec2 at = ivec2(place.xy);\n"
                      "pixel = (at.y >> 1) * 64 + (at.x >> 1) * 4 + (at.y & 1) * 2 + (at.x & 1);\n"
                      "own = inputs[pixel];\n"
                      "a = int(own.lane_bits >> 20 & 31); b = int(own.lane_bits >> 25 & 31); e = 0;\n");
    for (size_t number = 0; number < count; number++)
        bytes_print(&out, "if (PROGRAM == %zu) { %s run_%zu_0(0); }\n", number,
                    strstr(programs[number], "get") ? "for (int k = 0; k < 32; k++) list[k] = a ^ k;" : "", number);
    bytes_print(&out, "colour = ivec4(a, b, e, 0);\n}");
    return out;
}

/* The model */

static double wrap(double x, double range)
{
    return x - range * floor(x / range);
}

static const QuadInput *input_of(const Quad *quad, unsigned lane)
{
    return &quad->inputs[QUAD_LANES * quad->number + lane];
}

static double level_of(double dx, double dy)
{
    return isnan(dx + dy) ? NAN : fmin(round(log2(fmax(fmax(fabs(dx), fabs(dy)), 1))), QUAD_LEVELS - 1);
}

/* `a` is that of each lane, or a NaN if the lane is not sure to be here. A derivative needs all four. */
static double from_neighbours(Word word, unsigned lane, const double a[QUAD_LANES])
{
    double whole = 0 * (a[0] + a[1] + a[2] + a[3]);
    switch (word) {
    case DX: return whole + a[lane | 1] - a[lane & 2];
    case DY: return whole + a[lane | 2] - a[lane & 1];
    case WIDTH: return whole + fabs(a[1] - a[0]) + fabs(a[2] - a[0]);
    case SAMPLE: return whole + level_of(a[1] - a[0], a[2] - a[0]);
    case SAMPLE_CHOSEN: return whole + level_of(a[1] - a[0], a[2] - a[0]) + 8;
    case ACROSS: return a[lane ^ 3];
    default: return a[2];
    }
}

static void run_private(Quad *quad, Word word, unsigned lane, unsigned turn)
{
    QuadLane *own = &quad->lanes[lane];
    double a = own->a, b = own->b;
    bool is_known = !isnan(a + b);
    if (word == MIX) {
        own->a = a * 5 + b + turn + 1;
    } else if (word == SWAP) {
        own->a = b;
        own->b = a;
    } else if (word == LOAD) {
        own->a =
            is_known ? quad->inputs[(QUAD_LANES * quad->number + lane + (int)a) % QUAD_PIXELS].lane_bits : (double)NAN;
    } else if (word == PUT) {
        for (unsigned i = 0; i < QUAD_LIST; i++)
            own->list[i] = isnan(b) || quad->unsure >> lane & 1 ? NAN : i == b ? a : own->list[i];
    } else if (word == GET) {
        own->a = is_known ? own->list[((int)b + (int)a % 2) % QUAD_LIST] : NAN;
    } else {
        own->a = a + (quad->live >> lane & 1 ? 2 : 7);
    }
}

static void run_live(Quad *quad, Word word, QuadLane *own, double sum)
{
    switch (word) {
    case STORE: own->stored = wrap(own->stored * 3 + own->a + 1, 0x10000); break;
    case PAINT: own->painted = own->a + 1; break;
    case ADD:
        own->e += own->added;
        own->added += own->a + 1;
        break;
    case SWAP_LOOP: quad->swapped += own->a + 1; break;
    case SUM: own->e += sum; break;
    default: own->e += 1; break;
    }
}

static void run_statement(Quad *quad, Word word, unsigned turn)
{
    double neighbours[QUAD_LANES], sum = 0;
    for (unsigned lane = 0; lane < QUAD_LANES; lane++) {
        neighbours[lane] = (quad->active & ~quad->unsure & ~quad->lost) >> lane & 1 ? quad->lanes[lane].a : NAN;
        sum += (quad->active & quad->live) >> lane & 1 ? quad->lanes[lane].a : 0;
    }
    for (unsigned lane = 0; lane < QUAD_LANES; lane++) {
        QuadLane *own = &quad->lanes[lane];
        if (!(quad->active >> lane & 1))
            continue;
        if (word >= STORE && word <= SCAN) {
            if (quad->live >> lane & 1)
                run_live(quad, word, own, sum);
            else if (word == ADD || word >= SUM)
                own->e = NAN;
            continue;
        }
        if (word < STORE)
            run_private(quad, word, lane, turn);
        else
            own->a = own->b + from_neighbours(word, lane, neighbours);
        own->a = wrap(own->a, 32);
        if (quad->unsure >> lane & 1)
            own->a = own->b = NAN;
    }
}

static void leave(Quad *quad, unsigned lanes, unsigned *until)
{
    quad->lost |= lanes & quad->unsure;
    *until |= lanes;
    quad->active &= ~lanes;
}

static void run_kill(Quad *quad, Word word)
{
    unsigned lanes = 0;
    for (unsigned lane = 0; lane < QUAD_LANES; lane++)
        lanes |= (word == DIE || input_of(quad, lane)->is_doomed) << lane & quad->active;
    quad->live &= ~lanes;
    if (!quad->kills_by_demoting)
        leave(quad, lanes, &quad->terminated);
}

/* Of a branch, 0 or 1; of a loop, its turns. */
static double condition_of(const Quad *quad, Word word, unsigned lane, unsigned shift)
{
    const QuadInput *input = input_of(quad, lane);
    switch (word) {
    case IF_QUAD: return input->quad_bits >> shift & 1;
    case IF_UNIFORM: return QUAD_UNIFORM_BITS >> shift & 1;
    case LOOP: return input->quad_bits >> shift & 3;
    case IF_LANE: return input->lane_bits >> shift & 1;
    case IF_ODD: return wrap(quad->lanes[lane].a, 2);
    case IF_DOOMED: return input->is_doomed;
    case LANE_LOOP: return input->lane_bits >> shift & 3;
    case IF_LIVE: return quad->live >> lane & 1;
    default: return wrap(quad->lanes[lane].e, 2);
    }
}

static unsigned lanes_above(const Quad *quad, Word word, unsigned shift, double bound)
{
    unsigned lanes = 0;
    for (unsigned lane = 0; lane < QUAD_LANES; lane++)
        lanes |= (unsigned)(condition_of(quad, word, lane, shift % 16) > bound) << lane;
    return lanes;
}

/* Each returns the place of the word that ends the block. */
static unsigned run_block(Quad *quad, const Program *program, unsigned at, unsigned turn);

static unsigned run_branch(Quad *quad, const Program *program, unsigned at, unsigned turn)
{
    Word word = program->words[at];
    unsigned before = quad->active, was_unsure = quad->unsure, taken = lanes_above(quad, word, at + turn, 0);
    unsigned unknown = before & ~lanes_above(quad, word, at + turn, -1);
    quad->is_undefined |= unknown & quad->live;
    quad->unsure |= unknown;

    quad->active = before & (taken | unknown);
    at = run_block(quad, program, at + 1, turn);
    unsigned after_then = quad->active;
    quad->active = before & ~taken;
    if (program->words[at] == ELSE)
        at = run_block(quad, program, at + 1, turn);
    quad->active |= after_then;
    quad->unsure = was_unsure;
    return at;
}

static unsigned run_loop(Quad *quad, const Program *program, unsigned at, unsigned outer_turn)
{
    enum { MOST_TURNS = 3 };
    unsigned outer_broken = quad->broken, outer_continued = quad->continued, end = at;
    quad->broken = 0;
    for (unsigned turn = 0; turn < MOST_TURNS; turn++) {
        quad->broken |= quad->active & ~lanes_above(quad, program->words[at], at + outer_turn, turn);
        quad->active &= ~quad->broken;
        quad->continued = 0;
        end = run_block(quad, program, at + 1, turn);
        quad->active |= quad->continued;
    }
    quad->active |= quad->broken;
    quad->broken = outer_broken;
    quad->continued = outer_continued;
    return end;
}

static unsigned run_call(Quad *quad, const Program *program, unsigned at, unsigned turn)
{
    unsigned outer_returned = quad->returned;
    quad->returned = 0;
    at = run_block(quad, program, at + 1, turn);
    quad->active |= quad->returned;
    quad->returned = outer_returned;
    return at;
}

static unsigned run_block(Quad *quad, const Program *program, unsigned at, unsigned turn)
{
    for (Word word; (word = program->words[at]) < ELSE; at++) {
        if (word < KILL)
            run_statement(quad, word, turn);
        else if (word <= DIE)
            run_kill(quad, word);
        else if (word == LOOP || word == LANE_LOOP)
            at = run_loop(quad, program, at, turn);
        else if (word == CALL)
            at = run_call(quad, program, at, turn);
        else if (opens_block(word))
            at = run_branch(quad, program, at, turn);
        else
            leave(quad, quad->active,
                  word == BREAK    ? &quad->broken
                  : word == RETURN ? &quad->returned
                                   : &quad->continued);
    }
    return at;
}

void quad_program_run(const char *text, Quad *quad)
{
    for (unsigned lane = 0; lane < QUAD_LANES; lane++) {
        QuadLane *own = &quad->lanes[lane];
        uint32_t bits = input_of(quad, lane)->lane_bits;
        own->a = bits >> 20 & 31;
        own->b = bits >> 25 & 31;
        for (unsigned i = 0; i < QUAD_LIST; i++)
            own->list[i] = (unsigned)own->a ^ i;
    }
    Program program = parse(text);
    quad->active = ALL_LANES;
    run_block(quad, &program, 0, 0);
}

/* Random programs */

typedef struct {
    unsigned depth;
    bool splits_quads, hides_helpers, is_in_loop, is_in_call;
} Surroundings;

static Word pick(uint32_t *seed, Word first, Word last)
{
    *seed = *seed * 1664525 + 1013904223;
    return first + (*seed >> 12) % (last - first + 1);
}

/* It avoids most of what would make results undefined. */
static void generate_block(uint32_t *seed, Surroundings around, Bytes *out)
{
    enum { DEEPEST = 3 };
    for (unsigned left = around.depth ? pick(seed, 1, 3) : 7; left > 0; left--) {
        Word word = pick(seed, MIX, around.depth < DEEPEST ? IF_EXACT : KILL_UNLESS);
        if (around.hides_helpers && word < KILL)
            word = pick(seed, STORE, SCAN);
        else if (around.splits_quads && word >= DX && word <= BROADCAST)
            word = pick(seed, MIX, SCAN);
        else if (word == DIE && !around.splits_quads)
            word = KILL;
        bytes_print(out, "%s ", words[word].name);
        if (!opens_block(word))
            continue;

        bool is_loop = word == LOOP || word == LANE_LOOP, is_branch = !is_loop && word != CALL;
        Surroundings inside = {around.depth + 1, around.splits_quads || word >= IF_LANE,
                               around.hides_helpers || word == IF_EXACT, is_loop || (around.is_in_loop && is_branch),
                               around.is_in_call || word == CALL};
        generate_block(seed, inside, out);
        Word jump = pick(seed, BREAK, END);
        if (is_branch && !inside.hides_helpers &&
            (jump == RETURN ? inside.is_in_call : jump < RETURN && inside.is_in_loop)) {
            bytes_print(out, "%s ", words[jump].name);
            around.splits_quads = inside.splits_quads;
        } else if (is_branch && jump == ELSE) {
            bytes_print(out, "}else{ ");
            generate_block(seed, inside, out);
        }
        bytes_print(out, "} ");
    }
}

void quad_program_generate(uint32_t seed, Bytes *program)
{
    seed *= 0x9E3779B9;
    generate_block(&seed, (Surroundings){0}, program);
    bytes_print(program, "%s", words[pick(&seed, DX, BROADCAST)].name);
}
