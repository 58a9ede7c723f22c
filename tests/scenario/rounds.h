// The C player's commands for rounds.

#ifndef ROUNDS_H
#define ROUNDS_H

#include "hooks.h"
#include "script.h"

static sig_view *view;
static sig_context *context;
static sig_round *last_round;
static sig_call calls[MAX_ITEMS];
static size_t call_count;
static sig_round_options options = {
    .struct_size = sizeof(sig_round_options), .gate = answer_call, .rewriter = rewrite_text, .observer = print_event};


static sig_status print_round(void) {
    for (size_t i = 0; i < sig_round_count(last_round); i++) {
        sig_result result = LIBSIG_INIT(sig_result);
        sig_planned_call call = LIBSIG_INIT(sig_planned_call);
        TRY(sig_round_result(last_round, i, &result, NULL));
        TRY(sig_round_call(last_round, i, &call, NULL));
        printf("result %zu %s", i, RESULTS[result.status]);
        if (result.status == LIBSIG_RESULT_OK || result.status == LIBSIG_RESULT_ERROR) printf(" %.*s", S(result.text));
        if (result.status == LIBSIG_RESULT_REFUSED) printf(" %s", REFUSALS[call.refusal]);
        puts(result.from_cache ? " (shared)" : "");
    }
    printf("verdict %s\n", VERDICTS[sig_round_verdict(last_round)]);
    return LIBSIG_OK;
}

static sig_status print_rulings(void) {
    for (size_t i = 0; i < sig_round_ruling_count(last_round); i++) {
        sig_ruling ruling = LIBSIG_INIT(sig_ruling);
        TRY(sig_round_ruling(last_round, i, &ruling, NULL));
        printf("ruling %zu %s\n", ruling.call, VERDICTS[ruling.verdict]);
    }
    printf("notice %d\n", sig_round_notice(last_round).len > 0);
    return LIBSIG_OK;
}

static sig_status dispatch(void) {
    sig_round *old = last_round;
    TRY(sig_context_dispatch(context, view, calls, take(&call_count), &options, &last_round, NULL));
    sig_round_free(old);
    return print_round();
}

static sig_status print_plan(void) {
    for (size_t i = 0; i < sig_round_count(last_round); i++) {
        sig_planned_call call = LIBSIG_INIT(sig_planned_call);
        TRY(sig_round_call(last_round, i, &call, NULL));
        if (call.decision == LIBSIG_DECISION_RUN) printf("planned %zu run %zu", i, call.wave);
        if (call.decision == LIBSIG_DECISION_SHARE) printf("planned %zu share %zu", i, call.shared_with);
        if (call.decision == LIBSIG_DECISION_REFUSE) printf("planned %zu refuse %s", i, REFUSALS[call.refusal]);
        puts(call.held ? " (held)" : "");
    }
    for (size_t i = 0; i < sig_round_batch_count(last_round); i++) {
        sig_batch batch = LIBSIG_INIT(sig_batch);
        TRY(sig_round_batch(last_round, i, &batch, NULL));
        sig_str source = batch.handler->source.len ? batch.handler->source : sig_cstr("-");
        printf("batch %zu %d %.*s", batch.wave, batch.ordered, S(source));
        for (size_t j = 0; j < batch.call_count; j++) printf(" %zu", batch.calls[j]);
        puts("");
    }
    return LIBSIG_OK;
}

static sig_status plan(void) {
    sig_round *old = last_round;
    TRY(sig_context_plan(context, view, calls, take(&call_count), &options, &last_round, NULL));
    sig_round_free(old);
    return print_plan();
}

static sig_status complete(size_t index, const char *status, sig_str text) {
    sig_result result = sig_result_of(constant(RESULTS, status), text);
    return sig_round_complete(last_round, index, &result, NULL);
}

static sig_status retry(size_t index, sig_str text) {
    sig_result failure = sig_result_of(LIBSIG_RESULT_TRANSIENT_ERROR, text);
    sig_invocation next = LIBSIG_INIT(sig_invocation);
    TRY(sig_round_retry(last_round, index, &failure, &next, NULL));
    printf("attempt %" PRIu32 "\n", next.attempt);
    return LIBSIG_OK;
}

static sig_status finish(void) {
    TRY(sig_round_finish(last_round, NULL));
    return print_round();
}

static sig_status print_result_text(size_t index) {
    sig_result result = LIBSIG_INIT(sig_result);
    TRY(sig_round_result(last_round, index, &result, NULL));
    printf("text %.*s\n", S(result.text));
    return LIBSIG_OK;
}

static void set_options(char **field) {
    options.timeout_us = hours_as_us(field[1]);
    options.total_timeout_us = hours_as_us(field[2]);
    options.grace_us = hours_as_us(field[3]);
    options.max_result_bytes = number(field[4]);
}

static sig_status open_round(void) {
    sig_round *old = last_round;
    TRY(sig_context_open(context, view, &options, &last_round, NULL));
    sig_round_free(old);
    return LIBSIG_OK;
}

static sig_status add(sig_call call) {
    size_t index;
    TRY(sig_round_add(last_round, &call, &index, NULL));
    printf("added %zu\n", index);
    return LIBSIG_OK;
}

static sig_status run(void) {
    size_t held;
    TRY(sig_round_run(last_round, &held, NULL));
    printf("held %zu\n", held);
    return LIBSIG_OK;
}

static sig_status decide(size_t index, sig_gate_answer answer) {
    return sig_round_decide(last_round, index, &answer, NULL);
}

static sig_status step(void) {
    sig_step next = LIBSIG_INIT(sig_step);
    TRY(sig_round_step(last_round, &next, NULL));
    printf("step %s", STEPS[next.kind]);
    if (next.kind == LIBSIG_STEP_WAIT) printf(" %" PRIu64, hours_of(next.limit_us));
    if (next.kind == LIBSIG_STEP_RUN) printf(" %" PRIu64, hours_of(next.batch->timeout_us));
    if (next.kind == LIBSIG_STEP_STOP) printf(" %d", next.timed_out);
    for (size_t i = 0; next.batch && i < next.batch->call_count; i++) printf(" %zu", next.batch->calls[i]);
    puts("");
    return LIBSIG_OK;
}

static sig_status print_same_ids(const sig_round *old) {
    printf("same_ids");
    for (size_t i = 0; i < sig_round_count(old); i++) {
        sig_planned_call before = LIBSIG_INIT(sig_planned_call), after = LIBSIG_INIT(sig_planned_call);
        TRY(sig_round_call(old, i, &before, NULL));
        TRY(sig_round_call(last_round, i, &after, NULL));
        printf(" %d", memcmp(&before.invocation->id, &after.invocation->id, sizeof(sig_invocation_id)) == 0);
    }
    puts("");
    return LIBSIG_OK;
}

static sig_status reload_round(void) {
    sig_text *snapshot;
    sig_context *old_context = context;
    sig_round *old = last_round;
    TRY(sig_round_suspend(old, &snapshot, NULL));
    sig_status status = sig_round_restore(sig_text_str(snapshot), view, &options, &context, &last_round, NULL);
    sig_text_free(snapshot);
    TRY(status);
    status = print_same_ids(old);
    sig_round_free(old);
    sig_context_free(old_context);
    return status;
}

static sig_status play_round(char **field) {
    sig_str second = sig_cstr(field[2]), third = sig_cstr(field[3]);
    size_t index = number(field[1]);
    if (IS("dispatch")) return dispatch();
    if (IS("rulings")) return print_rulings();
    if (IS("text")) return print_result_text(index);
    if (IS("plan")) return plan();
    if (IS("calls")) return print_plan();
    if (IS("start")) return sig_round_start(last_round, index, NULL);
    if (IS("complete")) return complete(index, field[2], third);
    if (IS("retry")) return retry(index, second);
    if (IS("abandon")) return sig_round_abandon(last_round, index, second, NULL);
    if (IS("finish")) return finish();
    if (IS("open")) return open_round();
    if (IS("add")) return add(sig_call_of(field[1], field[2], field[3]));
    if (IS("seal")) return sig_round_seal(last_round, NULL);
    if (IS("run")) return run();
    if (IS("decide")) return decide(index, answer_of(field[2], third));
    if (IS("interrupt")) return sig_round_interrupt(last_round, sig_cstr(field[1]), NULL);
    if (IS("step")) return step();
    if (IS("run_batch")) return sig_round_run_batch(last_round, index, NULL);
    if (IS("end_batch")) return sig_round_end_batch(last_round, index, second, NULL);
    if (IS("advance")) return sig_round_advance(last_round, hours_as_us(field[1]), NULL);
    if (IS("round_reload")) return reload_round();
    if (IS("call")) calls[next_slot(&call_count)] = sig_call_of(field[1], field[2], field[3]);
    else if (IS("options")) set_options(field);
    else if (IS("gate")) treatment_of(field[1])->answer = answer_of(field[2], third);
    else if (IS("rewrite")) treatment_of(field[1])->new_text = field[2];
    else if (IS("events")) prints_events = number(field[1]);
    else die("unknown command", field[0]);
    return LIBSIG_OK;
}

#endif
