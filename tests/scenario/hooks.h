// The C player's gate, rewriter and observer.

#ifndef HOOKS_H
#define HOOKS_H

#include "script.h"

// What the hooks do with the calls that have one id.
typedef struct {
    sig_str id;
    sig_gate_answer answer;
    const char *new_text;
} treatment;

static treatment treatments[MAX_ITEMS];
static size_t treatment_count;
static bool prints_events;

static treatment *find_treatment(sig_str id) {
    for (size_t i = 0; i < treatment_count; i++)
        if (sig_str_equals(treatments[i].id, id)) return &treatments[i];
    return NULL;
}

static treatment *treatment_of(const char *id) {
    treatment *found = find_treatment(sig_cstr(id));
    if (found) return found;
    found = &treatments[next_slot(&treatment_count)];
    *found = (treatment){.id = sig_cstr(id), .answer = LIBSIG_INIT(sig_gate_answer)};
    return found;
}

static sig_gate_answer answer_of(const char *action, sig_str text) {
    sig_gate_answer answer = {.struct_size = sizeof answer, .action = constant(ACTIONS, action)};
    if (answer.action == LIBSIG_GATE_REFUSE) answer.reason = text;
    else answer.args = text;
    return answer;
}

static void answer_call(void *user, const sig_planned_call *call, const sig_gate *gate) {
    (void)user;
    const treatment *found = find_treatment(call->id);
    if (found) sig_gate_decide(gate, found->answer.action == GATE_FAIL ? NULL : &found->answer, NULL);
}

static void rewrite_text(
    void *user, const sig_planned_call *call, const sig_result *result, const sig_rewrite *rewrite) {
    (void)user;
    const treatment *found = find_treatment(call->id);
    if (!found || !found->new_text) return;
    sig_result edited = *result;
    edited.text = sig_cstr(found->new_text);
    sig_rewrite_replace(rewrite, edited.text.len ? &edited : NULL, NULL);
}

static void print_event(void *user, const sig_event *event) {
    (void)user;
    if (!prints_events) return;
    printf("event %s %zu %.*s", EVENTS[event->kind], event->index, S(event->call->id));
    if (event->result) printf(" %s", RESULTS[event->result->status]);
    if (event->ruling) printf(" %s", VERDICTS[event->ruling->verdict]);
    puts(event->timed_out ? " (timed out)" : "");
}

#endif
