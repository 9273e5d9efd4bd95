/*
 * The static checker of finished code: see docs/verify.md. It shares no logic and no table with the compiler or the
 * simulator, so that a mistake in either is not also a mistake here. Its input may be anything at all.
 */
#ifndef DAEMON_SHADERCTL_VERIFY_VERIFY_H
#define DAEMON_SHADERCTL_VERIFY_VERIFY_H

#include "protocol/error.h"

#include <stdint.h>

typedef enum { VERIFY_COMPUTE, VERIFY_VERTEX, VERIFY_FRAGMENT, VERIFY_KIND_COUNT } VerifyKind;

extern const char *const verify_kind_names[VERIFY_KIND_COUNT];

typedef struct {
    unsigned vgprs, sgprs; /* the latter counts VCC, if the code uses that */
    bool has_lds, has_scratch;
    bool unordered_memory; /* loads and samples may overtake each other */
    bool wgp_mode;
} VerifyResources;

/* What the registers of a graphics stage promise. */
typedef struct {
    uint32_t position_formats, colour_formats; /* a nibble for each export */
    unsigned parameters, attributes;
    bool exports_depth, discards;
    bool must_allocate; /* the room for its exports, with a message */
} VerifyInterface;

typedef struct {
    const char *target;
    VerifyKind kind;
    unsigned wave;
    const uint32_t *words; /* from the entry. The code ends at the first s_code_end, if there is one */
    size_t word_count;
    bool needs_padding;
    const VerifyResources *resources; /* without this or the next, the code is not compared with it */
    const VerifyInterface *interface;
} VerifyStage;

enum { VERIFY_MOST_FINDINGS = 100, VERIFY_DETAIL_SIZE = 128 };

typedef struct {
    VerifyKind stage;
    uint32_t offset;         /* in bytes from the stage's entry */
    const char *instruction; /* NULL for a fault in the stage's description */
    const char *rule;
    char detail[VERIFY_DETAIL_SIZE];
} VerifyFinding;

/* All zeros is an empty report. It keeps the first findings, by stage and offset. */
typedef struct {
    VerifyFinding findings[VERIFY_MOST_FINDINGS];
    size_t count;
    bool has_more;
} VerifyReport;

/* Each adds to the report. Findings are no failure: each fails only if it cannot finish the check. */
bool verify_stage(const VerifyStage *stage, VerifyReport *report, RpcError *error);
bool verify_object(const uint8_t *data, size_t size, VerifyReport *report, RpcError *error);

#endif
