/*
 * What every pass of one compile shares: memory, limits, switches, and the one way out on an error.
 *
 * The input is untrusted, and inlining, unrolling and nested types grow exponentially. So any work that is not linear
 * in the size of its pass's input is charged to one count of fuel.
 */
#ifndef CODEGEN_SUPPORT_CONTEXT_H
#define CODEGEN_SUPPORT_CONTEXT_H

#include <setjmp.h>
#include <string.h>

#include "codegen/compile.h"
#include "codegen/support/arena.h"

#define OPTIMISATIONS(X)              \
    X(FOLD, "fold")                   \
    X(NUMBER_VALUES, "number-values") \
    X(KNOWN_BITS, "known-bits")       \
    X(UNDEF, "undef")                 \
    X(DEMANDED_BITS, "demanded-bits") \
    X(UNROLL, "unroll")               \
    X(FLATTEN, "flatten")             \
    X(LINK, "link")                   \
    X(HOIST, "hoist")                 \
    X(UNIFORMITY, "uniformity")       \
    X(FOLD_OFFSETS, "fold-offsets")   \
    X(MERGE_MEMORY, "merge-memory")   \
    X(PRELOAD, "preload")             \
    X(PATTERNS, "patterns")           \
    X(PACK, "pack")                   \
    X(SCHEDULE, "schedule")           \
    X(WQM_SHORTCUT, "wqm-shortcut")   \
    X(COALESCE, "coalesce")           \
    X(BRANCHES, "branches")           \
    X(SHRINK, "shrink")               \
    X(CLAUSES, "clauses")             \
    X(DUAL_ISSUE, "dual-issue")       \
    X(DELAY_ALU, "delay-alu")

typedef enum {
#define X(id, name) OPT_##id,
    OPTIMISATIONS(X)
#undef X
} Optimisation;

/* Named as the rules of docs/verify.md are. */
#define HAZARDS(X)                              \
    X(TRANS_USE, "trans-use")                   \
    X(CMPX_PERMLANE, "cmpx-permlane")           \
    X(LDSDIR_VALU, "ldsdir-valu")               \
    X(LDSDIR_MEMORY, "ldsdir-memory")           \
    X(PARTIAL_FORWARDING, "partial-forwarding") \
    X(MASK_WRITE, "mask-write")                 \
    X(ENTRY_SGPRS, "entry-sgprs")

typedef enum {
#define X(id, name) HAZARD_##id,
    HAZARDS(X)
#undef X
} Hazard;

/* As docs/architecture.md lists them. */
#define PASSES(X)                    \
    X(INDEX, "index")                \
    X(DECLARE, "declare")            \
    X(BUILD, "build")                \
    X(DEMAND, "link, demand")        \
    X(ANALYSE, "analyse")            \
    X(SELECT, "select")              \
    X(DEAD_CODE, "dead code")        \
    X(SCHEDULE, "schedule")          \
    X(LANE_MODES, "lane modes")      \
    X(ALLOCATE, "allocate")          \
    X(LOWER, "lower, tidy, shorten") \
    X(WAITS, "waits")                \
    X(PAIR, "pair")                  \
    X(HAZARDS, "hazards")            \
    X(HINTS, "hints")                \
    X(ENCODE, "encode")              \
    X(OBJECT, "write object")

typedef enum {
#define X(id, name) PASS_##id,
    PASSES(X)
#undef X
        PASS_COUNT
} Pass;
_Static_assert((int)PASS_COUNT <= CODEGEN_MOST_PASSES, "a result has room for each pass's time");

typedef struct {
    Arena arena;
    CodegenLimits limits;
    CodegenDebug debug;
    bool explains; /* passes leave notes on what they do */
    int64_t fuel;
    uint64_t (*clock)(void), lap_start;
    CodegenResult *result;
    jmp_buf escape;
} Context;

/* Records the error and jumps to `escape`. */
_Noreturn void context_fail(Context *context, CodegenStatus status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void context_out_of_memory(Context *context);
_Noreturn void context_out_of_fuel(Context *context);

static inline bool context_wants(const Context *context, Optimisation optimisation)
{
    return !(context->debug.disabled >> optimisation & 1);
}

static inline bool context_fixes(const Context *context, Hazard hazard)
{
    return !(context->debug.unfixed >> hazard & 1);
}

/* Charges the time since the last call to a pass. */
static inline void context_lap(Context *context, Pass pass)
{
    if (!context->clock)
        return;
    uint64_t now = context->clock();
    context->result->times[pass] += now - context->lap_start;
    context->lap_start = now;
}

static inline void context_spend(Context *context, uint64_t fuel)
{
    context->fuel -= (int64_t)fuel;
    if (context->fuel < 0)
        context_out_of_fuel(context);
}

static inline void *context_allocate(Context *context, size_t size)
{
    void *memory = arena_allocate(&context->arena, size);
    if (!memory)
        context_out_of_memory(context);
    return memory;
}

static inline void *context_allocate_zeroed(Context *context, size_t size)
{
    return memset(context_allocate(context, size), 0, size);
}

/* Returns a copy of the first `count` items with room for at least `needed`, and updates `*capacity`. */
void *context_grow(Context *context, const void *items, uint32_t count, uint32_t *capacity, size_t needed,
                   size_t item_size);

#define NEW(context, Type, count) ((Type *)context_allocate(context, sizeof(Type) * (size_t)(count)))
#define NEW_ZEROED(context, Type, count) ((Type *)context_allocate_zeroed(context, sizeof(Type) * (size_t)(count)))

/* A growing array. Growth moves the items, so hold indices across a push, not pointers. */
#define LIST(Type)                \
    struct {                      \
        Type *items;              \
        uint32_t count, capacity; \
    }

#define LIST_RESERVE(context, list, more)                                                            \
    ((size_t)(list).count + (more) > (list).capacity                                                 \
         ? (void)((list).items = context_grow(context, (list).items, (list).count, &(list).capacity, \
                                              (size_t)(list).count + (more), sizeof *(list).items))  \
         : (void)0)

/* The item must not itself change the list. */
#define LIST_PUSH(context, list, ...)               \
    do {                                            \
        LIST_RESERVE(context, list, 1);             \
        (list).items[(list).count] = (__VA_ARGS__); \
        (list).count++;                             \
    } while (0)

#define LIST_LAST(list) ((list).items[(list).count - 1])

typedef LIST(uint32_t) WordList;

#endif
