#include "support.h"

// The verdicts on one call that is made `rounds` times, by their initials.
static sig_str ladder(const host *h, size_t rounds) {
    static char verdicts[16];
    for (size_t i = 0; i < rounds; i++) verdicts[i] = "pwbs"[play(h, "read", "{}")];
    return sig_bytes(verdicts, rounds);
}

static sig_str ladder_with(const sig_guard_options *guard, size_t rounds) {
    host h;
    host_open(&h, NEW(sig_context_options, .guard = guard));
    sig_str verdicts = ladder(&h, rounds);
    host_close(&h);
    return verdicts;
}

static void a_loop_climbs_the_ladder_until_the_user_speaks(void) {
    host h;
    host_open(&h, NULL);
    CHECK_STR(ladder(&h, 6), "ppwbbs");
    CHECK_EQ(play(&h, "write", "\"something new\""), LIBSIG_VERDICT_STOP);
    CHECK_EQ(h.tools.calls, 3);
    OK(sig_context_note_user_message(h.context, NULL));
    CHECK_STR(ladder(&h, 2), "pp");
    OK(sig_context_note_compaction(h.context, NULL));
    CHECK_STR(ladder(&h, 1), "p");
    host_close(&h);
}

static void a_ruling_names_a_rule_whose_thresholds_can_be_set(void) {
    host h;
    sig_ruling ruling = LIBSIG_INIT(sig_ruling);
    host_open(&h, NULL);
    ladder(&h, 2);
    sig_round *round = dispatch(&h, CALLS(CALL("read", "{}")));
    CHECK_EQ(sig_round_ruling_count(round), 1);
    OK(sig_round_ruling(round, 0, &ruling, NULL));
    CHECK(ruling.call == 0 && ruling.verdict == LIBSIG_VERDICT_WARN && ruling.count == 3 && ruling.message.len > 0);
    CHECK(sig_round_notice(round).len > 0);
    CHECK_STR(result_at(round, 0).text, "{}");

    sig_list *rules;
    size_t matches = 0;
    OK(sig_guard_rules(&rules, NULL));
    for (size_t i = 0; i < sig_list_count(rules); i++) {
        sig_str rule;
        OK(sig_list_name(rules, i, &rule, NULL));
        matches += sig_str_equals(rule, ruling.rule);
    }
    CHECK_EQ(matches, 1);
    sig_list_free(rules);

    sig_thresholds strict = {ruling.rule, 2, 2};
    CHECK_STR(ladder_with(NEW(sig_guard_options, .thresholds = &strict, .threshold_count = 1), 3), "pwb");
    sig_round_free(round);
    host_close(&h);
}

static void options_change_the_ladder(void) {
    sig_str reads = LIBSIG_STR("re*");
    CHECK_STR(ladder_with(NEW(sig_guard_options, .stop_after = 1), 5), "ppwbs");
    CHECK_STR(ladder_with(NEW(sig_guard_options, .stop_after = LIBSIG_OFF), 7), "ppwbbbb");
    CHECK_STR(ladder_with(NEW(sig_guard_options, .warn_only = true), 7), "ppwwwww");
    CHECK_STR(ladder_with(NEW(sig_guard_options, .exempt = &reads, .exempt_count = 1), 7), "ppppppp");
    CHECK_EQ(ladder_with(NEW(sig_guard_options, .max_rounds = 2), 3).ptr[2], 's');
}

static void draw_ticket(void *count, const sig_job *job) {
    static const char *const TICKETS[] = {"ticket apple", "ticket pear", "ticket plum"};
    OK(sig_job_answer(job, LIBSIG_RESULT_OK, S(TICKETS[bump(count) % 3]), NULL));
}

static sig_verdict third_ticket(const sig_guard_options *guard) {
    host h;
    int count = 0;
    sig_verdict verdict = LIBSIG_VERDICT_PROCEED;
    host_open(&h, NEW(sig_context_options, .guard = guard));
    host_add(&h, declare("ticket", 0), draw_ticket, &count);
    for (int i = 0; i < 3; i++) verdict = play(&h, "ticket", "{}");
    host_close(&h);
    return verdict;
}

static void a_changing_result_is_progress_unless_it_is_masked(void) {
    sig_str mask = LIBSIG_STR("ticket [a-z]+"), broken = LIBSIG_STR("(");
    sig_context *context;
    CHECK_EQ(third_ticket(NULL), LIBSIG_VERDICT_PROCEED);
    CHECK_EQ(third_ticket(NEW(sig_guard_options, .masks = &mask, .mask_count = 1)), LIBSIG_VERDICT_WARN);
    sig_guard_options *guard = NEW(sig_guard_options, .masks = &broken, .mask_count = 1);
    FAILS(INVALID_ARGUMENT, sig_context_new(NEW(sig_context_options, .guard = guard), &context, NULL));
}

int main(void) {
    a_loop_climbs_the_ladder_until_the_user_speaks();
    a_ruling_names_a_rule_whose_thresholds_can_be_set();
    options_change_the_ladder();
    a_changing_result_is_progress_unless_it_is_masked();
}
