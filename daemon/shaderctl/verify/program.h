/*
 * A stage's code as a control-flow graph. Instructions are decoded anew on each visit, so a program takes little more
 * memory than its words.
 */
#ifndef DAEMON_SHADERCTL_VERIFY_PROGRAM_H
#define DAEMON_SHADERCTL_VERIFY_PROGRAM_H

#include "daemon/shaderctl/verify/report.h"

#define NO_BLOCK UINT32_MAX

typedef struct {
    uint32_t start, last; /* the words at which its first and last instructions are */
    uint32_t next, taken; /* where it falls and where it branches */
    bool falls_off;       /* the end of the code */
} Block;

typedef enum { MARK_INSTRUCTION = 1 << 0, MARK_BLOCK = 1 << 1, MARK_TARGET = 1 << 2 } Mark;

typedef struct {
    const VerifyStage *stage;
    const Family *family;
    Reporter reporter;
    Decoder decoder;
    uint32_t end;   /* the words of code */
    uint8_t *marks; /* for each of them */
    Block *blocks;  /* in the order of their addresses */
    uint32_t block_count;
    bool uses_vcc, loads_parameters, exports_parameters, allocates; /* anywhere */
} Program;

/* Reports the branches that lead nowhere. Returns NULL when out of memory. */
Program *program_new(const VerifyStage *stage, const Family *family, VerifyReport *report);
void program_free(Program *program);

static inline void program_read(const Program *program, uint32_t at, Instruction *inst)
{
    decoder_read(&program->decoder, program->stage->words, program->stage->word_count, at, inst);
}

#endif
