/*
 * What may be true on some path to each instruction. A fact is something like "v3 awaits a load that two more have
 * followed". Each fact lives and dies by itself, and a younger one is the more dangerous, so paths are joined by taking
 * every fact at its least age, with what all the paths know of its lane.
 */
#ifndef DAEMON_SHADERCTL_VERIFY_FLOW_H
#define DAEMON_SHADERCTL_VERIFY_FLOW_H

#include "daemon/shaderctl/verify/lanes.h"
#include "daemon/shaderctl/verify/program.h"

/* The first three fields, and whether the lane is or was idle, tell facts apart. Each analysis gives them their
 * meaning. */
typedef struct {
    uint8_t kind;
    uint16_t reg, detail;
    uint8_t age;
    uint32_t origin; /* the word of the instruction that began it */
    Lane lane;       /* one that is active does not follow a branch that finds EXEC empty */
} Fact;

typedef struct Flow Flow;

/* One instruction, on its way from the facts before it to those after. */
typedef struct {
    const Program *program;
    const Instruction *inst;
    Flow *flow;
} Step;

typedef struct {
    void (*enter)(const Step *step);            /* there is no instruction yet */
    void (*carry)(const Step *step, Fact fact); /* what it does not keep ends here */
    void (*create)(const Step *step);           /* may be NULL */
} Analysis;

bool flow_run(const Program *program, const Analysis *analysis, RpcError *error);

void flow_keep(const Step *step, Fact fact);

/* Begins the fact for each register from `first` to before `end`, in the operands that have all the flags. */
void flow_begin(const Step *step, Fact fact, unsigned flags, unsigned first, unsigned end);

/* Whether the facts are final, so that what they show should be reported. */
bool flow_is_final(const Step *step);

/* Reports "VERB REGISTER, which ORIGIN at OFFSET STATE", once the facts are final. */
void flow_blame(const Step *step, Fact fact, const char *rule, const char *verb, const char *state);

#endif
