#include "support.h"

static void record(const host *h, const char *tool, const char *args, sig_effect effect, const sig_result *result) {
    sig_invocation *call = NEW(sig_invocation, .tool = S(tool), .args = S(args), .created_ms = 1000);
    OK(sig_context_record(h->context, call, effect, result, NULL));
}

// Records a read whose quality is 0.8 * `score`.
static void record_scored(const host *h, const char *tool, const char *args, double score, const char *finding) {
    sig_metadata *rating = NEW(sig_metadata, .confidence = score, .relevance = score, .finding = S(finding));
    record(
        h, tool, args, LIBSIG_EFFECT_READ, NEW(sig_result, .text = S(args), .metadata = rating, .duration_us = 5000));
}

static void the_history_is_bounded_and_outlives_its_context(void) {
    host h;
    sig_list *history, *names;
    host_open(&h, NEW(sig_context_options, .session_id = S("s"), .task = S("Mend it."),
        .tuning = NEW(sig_tuning, .history_size = 2, .excerpt_bytes = 4)));
    CHECK_STR(sig_context_session_id(h.context), "s");
    CHECK_STR(sig_context_task(h.context), "Mend it.");
    record_scored(&h, "forgotten", "1", 1, NULL);
    record_scored(&h, "good", "[1,2,3]", 1, "found");
    record(&h, "bad", "2", LIBSIG_EFFECT_WRITE, NEW(sig_result, .status = LIBSIG_RESULT_ERROR));
    OK(sig_context_recent_tools(h.context, 9, &names, NULL));
    CHECK_NAMES(names, "bad good");
    OK(sig_context_high_performing_tools(h.context, 9, &names, NULL));
    CHECK_NAMES(names, "good");
    OK(sig_context_history(h.context, &history, NULL));
    host_close(&h);

    CHECK_EQ(sig_list_count(history), 2);
    sig_record good = record_at(history, 0), bad = record_at(history, 1);
    CHECK_STR(good.invocation->args, "[1,2,3]");
    CHECK_STR(good.excerpt, "[1,2");
    CHECK_STR(good.metadata->finding, "found");
    CHECK_EQ(good.quality, 0.8);
    CHECK(good.time_ms == 1005 && good.duration_us == 5000);
    CHECK(bad.status == LIBSIG_RESULT_ERROR && bad.effect == LIBSIG_EFFECT_WRITE && !bad.metadata && bad.has_quality);
    CHECK_EQ(bad.quality, 0.26);
    sig_list_free(history);
}

static bool is_redundant(const host *h, sig_call call) {
    bool redundant;
    OK(sig_context_is_redundant(h->context, &call, &redundant, NULL));
    return redundant;
}

static void a_read_is_redundant_until_something_is_written(void) {
    host h;
    host_open(&h, NULL);
    play(&h, "read", "[1]");
    play(&h, "find", "[2]");
    CHECK(is_redundant(&h, CALL("read", "[ 1.0 ]")) && !is_redundant(&h, CALL("read", "[2]")));
    play(&h, "write", "[3]");
    CHECK(!is_redundant(&h, CALL("read", "[1]")));
    host_close(&h);
}

static void statistics_move_between_contexts_and_suggest_a_fallback(void) {
    host old, new;
    host_open(&old, NULL);
    host_open(&new, NULL);
    for (int i = 0; i < 3; i++) record_scored(&old, "find", "1", 1, NULL);
    record(&old, "find", "1", LIBSIG_EFFECT_READ, NEW(sig_result, .status = LIBSIG_RESULT_ERROR, .duration_us = 1000));

    sig_list *table;
    sig_effectiveness row = LIBSIG_INIT(sig_effectiveness);
    OK(sig_context_effectiveness_table(old.context, &table, NULL));
    OK(sig_list_effectiveness(table, 0, &row, NULL));
    OK(sig_context_set_effectiveness_table(new.context, &row, 1, NULL));
    sig_list_free(table);
    sig_effectiveness *impossible = NEW(sig_effectiveness, .tool = S("t"), .uses = 1, .successes = 2);
    FAILS(INVALID_ARGUMENT, sig_context_set_effectiveness_table(new.context, impossible, 1, NULL));

    OK(sig_context_effectiveness(new.context, S("find"), &row, NULL));
    CHECK(row.uses == 4 && row.successes == 3 && row.scored == 3 && row.mean_duration_us == 4000 && row.reliable);
    CHECK_EQ(row.score, 0.6 * 0.75 + 0.4 * 0.8);
    OK(sig_context_effectiveness(new.context, S("unused"), &row, NULL));
    CHECK_EQ(row.score, 0.5);

    sig_text *fallback;
    OK(sig_context_suggest_fallback(new.context, S("fetch"), new.view, &fallback, NULL));
    CHECK_TEXT(fallback, "find");
    OK(sig_context_suggest_fallback(old.context, S("fetch"), old.view, &fallback, NULL));
    CHECK(!fallback);
    host_close(&old);
    host_close(&new);
}

// Checks the one pattern of a host, and closes it.
static void check_pattern(host *h, sig_pattern_kind kind, uint32_t count, const char *first_tool, const char *subject) {
    sig_list *patterns;
    sig_pattern pattern = LIBSIG_INIT(sig_pattern);
    OK(sig_context_patterns(h->context, &patterns, NULL));
    host_close(h);
    CHECK_EQ(sig_list_count(patterns), 1);
    OK(sig_list_pattern(patterns, 0, &pattern, NULL));
    CHECK_EQ(pattern.kind, kind);
    CHECK_EQ(pattern.count, count);
    CHECK_STR(pattern.tools[0], first_tool);
    CHECK_STR(pattern.subject, subject);
    sig_list_free(patterns);
}

static void all_four_patterns_are_seen(void) {
    static const char *const TOOLS[] = {"c", "b", "a"}, *const ARGS[] = {"1", "2", "3", "4", "5"};
    host h;
    host_open(&h, NULL);
    for (int i = 0; i < 3; i++) record_scored(&h, TOOLS[i], "[ 1 ]", 1, NULL);
    check_pattern(&h, LIBSIG_PATTERN_REDUNDANT_SEARCH, 3, "a", "[1]");

    host_open(&h, NULL);
    for (int i = 0; i < 5; i++) record_scored(&h, "poor", ARGS[i], 0.1, NULL);
    check_pattern(&h, LIBSIG_PATTERN_LOW_QUALITY_LOOP, 5, "poor", "");

    host_open(&h, NULL);
    for (int i = 0; i < 3; i++) record_scored(&h, TOOLS[i], ARGS[i], 0.5 + 0.2 * i, NULL);
    check_pattern(&h, LIBSIG_PATTERN_SEQUENTIAL_REFINEMENT, 3, "c", "");

    host_open(&h, NULL);
    for (int i = 0; i < 2; i++) record_scored(&h, TOOLS[i], ARGS[i], 1, "a leak");
    check_pattern(&h, LIBSIG_PATTERN_CONVERGENT_DIAGNOSIS, 2, "b", "a leak");
}

int main(void) {
    the_history_is_bounded_and_outlives_its_context();
    a_read_is_redundant_until_something_is_written();
    statistics_move_between_contexts_and_suggest_a_fallback();
    all_four_patterns_are_seen();
}
