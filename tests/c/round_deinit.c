// The `deinit` of a round's options runs once for each round that was made, and never for one that was not.
// timeouts.c has the case of a tool that holds it back.

#include "support.h"

static host h;
static int deinits;

static void count_deinit(void *user) { bump(user); }

static void check_not_released(void *user, const sig_event *event) {
    (void)event;
    CHECK_EQ(*(int *)user, 0);
}

#define OPTIONS(...) \
    NEW(sig_round_options, .user = &deinits, .observer = check_not_released, .deinit = count_deinit, __VA_ARGS__)

static void check_released_with(sig_round *round) {
    CHECK_EQ(deinits, 0);
    sig_round_free(round);
    CHECK_EQ(deinits, 1);
    deinits = 0;
}

static void it_runs_when_the_round_is_freed_however_that_was_made(void) {
    sig_text *snapshot;
    sig_context *context;
    sig_round *round = open_with(&h, OPTIONS());
    add_call(round, CALL("read", "1"));
    OK(sig_round_snapshot(round, &snapshot, NULL));
    check_released_with(round);

    OK(sig_round_restore(sig_text_str(snapshot), h.view, OPTIONS(), &context, &round, NULL));
    sig_text_free(snapshot);
    sig_context_free(context);
    check_released_with(round);

    check_released_with(plan_with(&h, OPTIONS(), CALLS(CALL("read", "2"))));
    check_released_with(dispatch_with(&h, OPTIONS(), NULL, 0));
    check_released_with(dispatch_with(&h, OPTIONS(.max_parallel = 2), CALLS(CALL("read", "3"), CALL("find", "4"))));
    check_released_with(dispatch_with(&h, OPTIONS(.timeout_us = HOUR_US), CALLS(CALL("write", "5"))));
}

static void it_waits_for_the_last_child(void) {
    sig_round *round = plan_with(&h, OPTIONS(), CALLS(CALL("write", "6"))), *children;
    OK(sig_round_plan_children(round, 0, CALLS(CALL("read", "7")), &children, NULL));
    sig_round_free(round);
    check_released_with(children);
}

static void it_does_not_run_when_no_round_is_made(void) {
    sig_context *context;
    sig_round *round, *open = plan(&h, CALLS(CALL("read", "8"), CALL("read", "8")));
    FAILS(BUSY, sig_context_open(h.context, h.view, OPTIONS(), &round, NULL));
    FAILS(BUSY, sig_context_plan(h.context, h.view, NULL, 0, OPTIONS(), &round, NULL));
    FAILS(BUSY, sig_context_dispatch(h.context, h.view, NULL, 0, OPTIONS(), &round, NULL));

    // This damage is found only after the round has been opened.
    sig_text *snapshot;
    OK(sig_round_snapshot(open, &snapshot, NULL));
    char *damaged = strndup(sig_text_str(snapshot).ptr, sig_text_str(snapshot).len);
    char *shared_with = strstr(damaged, "\"with\":0");
    CHECK(shared_with);
    shared_with[strlen("\"with\":")] = '1';
    FAILS(FORMAT, sig_round_restore(S(damaged), h.view, OPTIONS(), &context, &round, NULL));
    FAILS(INVALID_ARGUMENT, sig_round_restore(sig_text_str(snapshot), h.view, OPTIONS(), &context, NULL, NULL));
    free(damaged);
    sig_text_free(snapshot);
    sig_round_free(open);

    FAILS(INVALID_ARGUMENT, sig_context_open(h.context, h.view, OPTIONS(), NULL, NULL));
    FAILS(INVALID_ARGUMENT, sig_context_open(h.context, h.view, OPTIONS(.grace_us = UINT64_MAX), &round, NULL));
    FAILS(INVALID_ARGUMENT, sig_context_dispatch(h.context, NULL, NULL, 0, OPTIONS(), &round, NULL));
    CHECK_EQ(deinits, 0);
}

static void *run_tests(void *unused) {
    host_open(&h, NULL);
    it_runs_when_the_round_is_freed_however_that_was_made();
    it_waits_for_the_last_child();
    it_does_not_run_when_no_round_is_made();
    host_close(&h);
    return unused;
}

int main(void) { run_off_the_main_thread(run_tests); }
