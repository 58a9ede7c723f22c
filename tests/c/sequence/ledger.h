// What the host did with each call of a round and heard of it, and the rules that the round's end must keep.

#ifndef LEDGER_H
#define LEDGER_H

#include "../support.h"

enum { MAX_CALLS = 6, CUT_AT = 48 };

typedef struct {
    bool is_added, is_invoked, is_answered, is_rewritten;
    bool was_handed_out, leads_open_batch;
    bool may_end_anyhow;  // The host cannot tell which of several results it got.
    sig_result given;     // Its size is 0 unless the call was completed.
    int events[LIBSIG_EVENT_RULING + 1];
    uint64_t ended_with;  // A hash of the result that the observer heard.
} entry;

typedef struct ledger {
    char id[8];        // The provider's id of its calls, by which a hook tells a child round from its parent.
    sig_round *round;  // NULL while it is being made or freed.
    int users;         // It is not freed while a call further up the stack is using it.
    size_t count, room_taken;
    entry calls[MAX_CALLS];
    bool is_sealed, is_being_run, is_listening, hears_all;

    // Child rounds inherit their options, so the rest counts only in the ledger of the topmost round.
    struct ledger *top;
    bool is_made, has_view, has_observer, has_timeouts, is_cut, may_be_stopped;
    int callbacks_running, deinits;
} ledger;

// `parent` may be NULL. It gives NULL once there are too many.
ledger *new_ledger(ledger *parent);

// The ledger of a round that is to be restored from a snapshot of `saved`, taken now.
ledger *continue_ledger(const ledger *saved);

// The ledger of the round that a hook is called for.
ledger *ledger_of(void *user, const sig_planned_call *call);

// `given` is NULL for a call that was abandoned.
void note_answer(ledger *book, size_t index, sig_status status, const sig_result *given);
void note_retry(ledger *book, size_t index, sig_status status);
void note_invocation(ledger *book, size_t index);
void note_event(ledger *book, const sig_event *event);

// Each call of a finished round has one result, which is the one that it was given and that the observer heard.
void check_results(const ledger *book, const sig_round *round);

// Each call was planned once and has ended once.
void check_events(const ledger *book);

// Once all is freed, it checks that each round's deinit ran once, and forgets the ledgers.
void close_ledgers(void);

#endif
