#include "support.h"

static sig_text *snapshot_of(const host *h) {
    sig_text *snapshot;
    OK(sig_context_snapshot(h->context, &snapshot, NULL));
    return snapshot;
}

static void a_restored_context_goes_on_where_it_was(void) {
    host h;
    host_open(&h, NEW(sig_context_options, .task = S("Count."), .guard = NEW(sig_guard_options, .stop_after = 1)));
    play(&h, "write", "not UTF-8: \xff");
    for (int i = 0; i < 2; i++) play(&h, "read", "{}");
    sig_text *saved = snapshot_of(&h);
    sig_context_free(h.context);
    OK(sig_context_restore(sig_text_str(saved), &h.context, NULL));
    sig_text *again = snapshot_of(&h);
    CHECK_TEXT(again, sig_text_str(saved).ptr);
    sig_text_free(saved);

    sig_list *history;
    OK(sig_context_history(h.context, &history, NULL));
    CHECK_EQ(sig_list_count(history), 3);
    CHECK_STR(record_at(history, 0).invocation->args, "not UTF-8: \xff");
    sig_list_free(history);
    CHECK_STR(sig_context_task(h.context), "Count.");
    for (sig_verdict verdict = LIBSIG_VERDICT_WARN; verdict <= LIBSIG_VERDICT_STOP; verdict++)
        CHECK_EQ(play(&h, "read", "{}"), verdict);
    host_close(&h);
}

static void an_open_round_is_not_saved(void) {
    host h;
    sig_text *snapshot;
    host_open(&h, NULL);
    sig_round *round = plan(&h, CALLS(CALL("read", "{}")));
    FAILS(BUSY, sig_context_snapshot(h.context, &snapshot, NULL));
    sig_round_free(round);
    host_close(&h);
}

static void a_damaged_or_newer_snapshot_is_refused(void) {
    host h;
    sig_context *restored;
    host_open(&h, NULL);
    play(&h, "read", "{}");
    sig_text *saved = snapshot_of(&h);
    char *text = strdup(sig_text_str(saved).ptr), *version = strstr(text, "\"version\":1");
    for (size_t length = 0; length < strlen(text); length += 37)
        FAILS(FORMAT, sig_context_restore(sig_bytes(text, length), &restored, NULL));
    CHECK(version);
    version[strlen("\"version\":")] = '9';
    FAILS(UNSUPPORTED, sig_context_restore(S(text), &restored, NULL));
    free(text);
    sig_text_free(saved);
    host_close(&h);
}

int main(void) {
    a_restored_context_goes_on_where_it_was();
    an_open_round_is_not_saved();
    a_damaged_or_newer_snapshot_is_refused();
}
