// Making rounds, and using them in any order, also from their own tools and hooks.
//
// A sequence keeps to one thread, so that it can be repeated. So only a round that is stepped has timeouts.

#ifndef ROUNDS_H
#define ROUNDS_H

#include "ledger.h"

// What a round is made with. Each may be NULL.
typedef struct {
    const sig_context *context;
    const sig_view *view;
    const sig_cancel *cancel;
} surroundings;

void dispatch_any(surroundings with);
void plan_or_open_any(surroundings with);
void round_step(ledger *book, surroundings with);
void release_round(ledger *book);

// What a tool does with a job.
void work_on(const sig_job *job);

// play.c has these. `nesting` counts the steps and callbacks on the stack.
enum { MAX_NESTING = 6 };
extern int nesting;
void step(void);
void keep_round(ledger *book);
void keep_context(sig_context *context);

#endif
