/*
 * libshaderd: SPIR-V in, code for AMD GPUs out, through the shaderd daemon. docs/library.md is the guide.
 *
 * Any thread may make any call at any time, except that shaderd_close must be the last call on its client. The library
 * raises no signal, installs no handler and calls nothing back. A child of fork cannot use its parent's clients.
 *
 * The ABI only grows. A struct that you fill starts with `struct_size`: zero the struct, and set that to its sizeof.
 * Zero is the default of every other member. The library's own structs may gain members at their end, unless they come
 * in arrays, and enums may gain values.
 */
#ifndef SHADERD_H
#define SHADERD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Requests ---- */

typedef enum { SHADERD_ANY_STAGE, SHADERD_COMPUTE, SHADERD_VERTEX, SHADERD_FRAGMENT } ShaderdStageKind;
typedef enum { SHADERD_NORMAL, SHADERD_URGENT, SHADERD_BACKGROUND } ShaderdPriority;

enum {
    SHADERD_NO_CACHE = 1 << 0,        /* no cache is read or written */
    SHADERD_POINTER_BUFFERS = 1 << 1, /* buffers are plain pointers, and nothing checks bounds */
    SHADERD_EMIT_ASM = 1 << 2,        /* the result is a listing, and has no program */
    SHADERD_BORROW_MODULES = 1 << 3,  /* the modules are not copied: keep them until the result, or shaderd_close */
};

enum { SHADERD_DIGEST_SIZE = 32, SHADERD_SET_COUNT = 8 };

/* A specialization constant. */
typedef struct {
    uint32_t id;
    uint32_t size; /* of its type in bytes, and 4 for a boolean */
    uint64_t bits;
} ShaderdSpec;

typedef struct {
    size_t struct_size;
    const void *spirv;
    size_t spirv_size;     /* in bytes */
    const uint8_t *digest; /* read only if `spirv` is NULL: the SHA-256 of a module that the daemon should have */
    const char *entry;     /* may be NULL if the module has one entry point */
    const ShaderdSpec *specs;
    size_t spec_count;
    ShaderdStageKind kind; /* needed only to choose among entry points that share a name */
    uint32_t wave;         /* 32, the default, or 64 */
} ShaderdStage;

typedef struct {
    size_t struct_size;
    const char *target;         /* such as "gfx1030"; by default, what shaderd_find_target(NULL) gives */
    const ShaderdStage *stages; /* one shader, or a vertex and a fragment shader to link */
    size_t stage_count;
    const char *state;  /* the pipeline state, as JSON: see docs/pipelines.md */
    const uint8_t *key; /* in place of the four above: the key of an earlier result, to get from the cache */
    void *user;         /* comes back in the result */
    ShaderdPriority priority;
    uint32_t flags;
    uint64_t deadline_ms; /* from now, after which the result is SHADERD_DEADLINE; 0 for none */
} ShaderdRequest;

/* ---- Results ---- */

typedef enum {
    SHADERD_OK,
    SHADERD_INVALID_REQUEST, /* or invalid options */
    SHADERD_INVALID_SPIRV,
    SHADERD_UNSUPPORTED,
    SHADERD_LIMIT,
    SHADERD_NOT_FOUND,      /* the cache lacks the request's `key` */
    SHADERD_MISSING_MODULE, /* the daemon lacks the module of a stage's `digest` */
    SHADERD_CANCELLED,
    SHADERD_DEADLINE,
    SHADERD_UNAVAILABLE, /* no daemon could be reached, or it stayed busy */
    SHADERD_CRASHED,
    SHADERD_INTERNAL,
} ShaderdStatus;

/* The values of VkDescriptorType. */
typedef enum {
    SHADERD_SAMPLER,
    SHADERD_COMBINED_IMAGE_SAMPLER,
    SHADERD_SAMPLED_IMAGE,
    SHADERD_STORAGE_IMAGE,
    SHADERD_UNIFORM_TEXEL_BUFFER,
    SHADERD_STORAGE_TEXEL_BUFFER,
    SHADERD_UNIFORM_BUFFER,
    SHADERD_STORAGE_BUFFER,
    SHADERD_UNIFORM_BUFFER_DYNAMIC,
    SHADERD_STORAGE_BUFFER_DYNAMIC,
    SHADERD_INPUT_ATTACHMENT,
} ShaderdBindingType;

enum { SHADERD_IMMUTABLE_SAMPLERS = 1 << 0 };

typedef struct {
    uint32_t set, binding;
    ShaderdBindingType type;
    uint32_t count;
    uint32_t offset, stride; /* element i is at byte offset + i * stride of the set's table */
    uint32_t dynamic_offset; /* of a dynamic buffer: element i's u32 is at this byte + 4 * i of the dynamic offsets */
    uint32_t flags;
} ShaderdBinding;

typedef struct {
    uint32_t offset; /* in dwords, such as 0x2e12 for COMPUTE_PGM_RSRC1 */
    uint32_t value;
} ShaderdRegister;

/* A mapping below these is the number of a dword in the argument block. Each names a member of ShaderdArguments. */
enum {
    SHADERD_MAP_GLOBAL_TABLE = 0x10000000,
    SHADERD_MAP_SPILL_TABLE = 0x10000002, /* the low half of `block` */
    SHADERD_MAP_BASE_VERTEX = 0x10000003,
    SHADERD_MAP_BASE_INSTANCE = 0x10000004,
    SHADERD_MAP_DRAW_INDEX = 0x10000005,
    SHADERD_MAP_VIEW_INDEX = 0x1000000b,
    SHADERD_MAP_BLOCK_LOW = 0x20000000,
    SHADERD_MAP_BLOCK_HIGH = 0x20000001,
    SHADERD_MAP_SCRATCH_LOW = 0x20000002,
    SHADERD_MAP_SCRATCH_HIGH = 0x20000003,
};

typedef struct {
    uint32_t offset;  /* of a user-data register */
    uint32_t mapping; /* what it must get */
} ShaderdUserData;

typedef struct {
    uint32_t entry, code_size; /* bytes within the program's code */
    uint32_t wave, vgprs, sgprs;
    uint32_t lds_size;     /* bytes a group */
    uint32_t scratch_size; /* bytes a lane */
    const ShaderdUserData *user_data;
    size_t user_data_count;
} ShaderdShader;

typedef enum { SHADERD_NO_VERTEX_TABLE, SHADERD_TABLE_OF_BUFFERS, SHADERD_TABLE_OF_ATTRIBUTES } ShaderdVertexTable;

/* All that a loader needs of a code object. */
typedef struct {
    const char *target;
    const void *code; /* copy it whole to GPU memory that is aligned to 4,096 bytes */
    size_t code_size;
    const ShaderdShader *compute, *vertex, *fragment; /* NULL for each that it lacks */
    const ShaderdRegister *registers;                 /* those whose values are fixed, in order of offset */
    size_t register_count;
    const ShaderdBinding *bindings; /* in order of set and binding */
    size_t binding_count;
    uint32_t set_sizes[SHADERD_SET_COUNT]; /* bytes of each set's table */
    uint32_t block_size;                   /* bytes of the argument block; 0 if the program reads none from memory */
    uint32_t flags;                        /* SHADERD_POINTER_BUFFERS, or 0 */
    uint32_t workgroup_size[3];
    uint32_t kernel_descriptor; /* its byte within `code`, for an HSA dispatch packet */
    ShaderdVertexTable vertex_table;
} ShaderdProgram;

/* Everything that it points to lasts until shaderd_free, even past shaderd_close. */
typedef struct {
    uint64_t id; /* as shaderd_submit returned it */
    void *user;
    ShaderdStatus status;
    const char *message; /* the cause of a failure, as one printable line of UTF-8; else empty */

    /* The rest is for SHADERD_OK. */
    const ShaderdProgram *program;
    const void *data; /* the ELF, decompressed, or the listing; a zero byte follows it */
    size_t size;
    const char *source; /* "compiled", or the cache that had it, such as "memory" or "disk" */
    double compile_us;
    uint8_t key[SHADERD_DIGEST_SIZE];

    const char *warning; /* why a bundle of the options is not mounted, or only in part; else empty */
} ShaderdResult;

/* Describes an ELF, or a zstd frame of one, that you kept. It needs no daemon. NULL when out of memory. */
ShaderdResult *shaderd_load(const void *data, size_t size);

void shaderd_free(ShaderdResult *result);

/* ---- The client ---- */

typedef struct ShaderdClient ShaderdClient;

typedef struct {
    size_t struct_size;
    const char *server; /* an address, as for shaderctl --server; by default the user's daemon, started on demand */
    const char *daemon; /* the shaderd program to start. With `server`, it is started there if nothing listens */
    const char *tls_ca, *tls_certificate, *tls_key; /* PEM files */
    uint64_t timeout_ms; /* how long the daemon may be away, busy or silent before requests fail; by default 10 s */
    const char *const *bundles; /* files for the daemon to serve from, while this client is connected */
    size_t bundle_count;
} ShaderdOptions;

/*
 * Returns at once, and connects on a thread of its own. A fault in the options shows in the results. `options` is
 * copied, and may be NULL. Returns NULL, with errno set, if memory, descriptors or threads have run out.
 */
ShaderdClient *shaderd_open(const ShaderdOptions *options);

/* Drops the requests that are unfinished and the results that were not taken. */
void shaderd_close(ShaderdClient *client);

/* Waits for the result, which shaderd_poll never sees. NULL when out of memory. */
ShaderdResult *shaderd_compile(ShaderdClient *client, const ShaderdRequest *request);

/*
 * None of the next five waits. shaderd_submit copies the request and returns its id, for which exactly one result will
 * come, or 0 when out of memory.
 */
uint64_t shaderd_submit(ShaderdClient *client, const ShaderdRequest *request);

/* The oldest result that is ready, or NULL. */
ShaderdResult *shaderd_poll(ShaderdClient *client);

/* Readable while a result is ready, for poll or epoll. Do not read or close it. */
int shaderd_descriptor(const ShaderdClient *client);

/* If the request is unfinished, it ends as SHADERD_CANCELLED, or becomes urgent. False when out of memory. */
bool shaderd_cancel(ShaderdClient *client, uint64_t id);
bool shaderd_promote(ShaderdClient *client, uint64_t id);

/*
 * The target of a GPU, from sysfs, or NULL if shaderd has none for it. `device` is a node such as
 * "/dev/dri/renderD128". With NULL, it is the first discrete GPU that has a target, or else the first integrated one.
 */
const char *shaderd_find_target(const char *device);

/* ---- Binding: these write to your memory, and return false or 0, with nothing written, if an argument is wrong ----
 */

/* Describes a uniform or storage buffer in `table`, which is that set's. An address and size of 0 make a null one. */
bool shaderd_write_buffer(const ShaderdProgram *program, void *table, uint32_t set, uint32_t binding, uint32_t element,
                          uint64_t address, uint32_t size);

/*
 * Writes the 16 bytes that describe `count` texels or vertices. `format` and `selects` are the hardware's, as in
 * docs/abi.md. An entry of a SHADERD_TABLE_OF_BUFFERS takes the two values below.
 */
enum { SHADERD_VERTEX_BUFFER_FORMAT = 22, SHADERD_SELECT_XYZW = 0xfac };
bool shaderd_write_formatted_buffer(const ShaderdProgram *program, void *descriptor, uint64_t address, uint32_t stride,
                                    uint32_t count, uint32_t format, uint32_t selects);

/* Of one dispatch or draw. Each uint64_t is a GPU address. What a program does not use may stay 0. */
typedef struct {
    size_t struct_size;
    const void *push_constants;
    size_t push_size; /* up to 256 bytes */
    uint64_t code;    /* your copy of the program's */
    uint64_t block;   /* the argument block, aligned to 16 bytes; for graphics, with the same high half as `code` */
    uint64_t set_tables[SHADERD_SET_COUNT];
    uint64_t dynamic_offsets;

    /* Compute. */
    uint64_t scratch;
    uint32_t groups[3];

    /* Graphics: see docs/abi-graphics.md. */
    uint32_t base_vertex, base_instance, draw_index, view_index;
    uint32_t primitive_vertices, writes_viewport;
    uint8_t sample_locations[8];
    uint32_t reserved;
    uint64_t vertex_table;
    uint64_t global_table; /* with the same high half as `code` */
} ShaderdArguments;

/* Writes the program's `block_size` bytes: a kernel's kernarg segment, or a graphics pipeline's spill table. */
bool shaderd_write_block(const ShaderdProgram *program, const ShaderdArguments *arguments, void *block);

/*
 * For an engine that builds its own command lists: gives the registers that depend on the arguments, which are each
 * shader's address and user data. Returns how many, which is at most SHADERD_MOST_REGISTERS.
 */
enum { SHADERD_MOST_REGISTERS = 68 };
size_t shaderd_write_registers(const ShaderdProgram *program, const ShaderdArguments *arguments,
                               ShaderdRegister *registers, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
