// `max_result_bytes`, which cuts a long result to its head and its tail.

#include "support.h"

enum { LENGTH = 1000, LIMIT = 100 };

static host h;
static char long_text[LENGTH];

static void note_length(void *length, const sig_planned_call *call, const sig_result *result, const sig_rewrite *sink) {
    (void)call, (void)sink;
    *(size_t *)length = result->text.len;
}

static sig_round *answered_with_limit(size_t limit) {
    size_t rewriter_saw = 0;
    sig_part parts[] = {{sig_bytes(long_text, LENGTH), S("")}, {sig_bytes(long_text, LENGTH), S("image/png")}};
    sig_round_options *options =
        NEW(sig_round_options, .max_result_bytes = limit, .rewriter = note_length, .user = &rewriter_saw);
    sig_round *round = plan_with(&h, options, CALLS(CALL("read", "{}")));
    OK(sig_round_complete(round, 0, NEW(sig_result, .parts = parts, .part_count = COUNT(parts)), NULL));
    OK(sig_round_finish(round, NULL));
    CHECK_EQ(rewriter_saw, LENGTH);
    return round;
}

static void the_text_and_its_part_are_cut_and_media_stays(void) {
    sig_round *round = answered_with_limit(LIMIT);
    sig_result result = result_at(round, 0);
    CHECK(result.text.len <= LIMIT && contains(result.text, "of 1000 bytes are left out"));
    CHECK(memcmp(result.text.ptr, "h\0", 2) == 0 && memcmp(result.text.ptr + result.text.len - 2, "\xfft", 2) == 0);
    CHECK(result.part_count == 2 && sig_str_equals(result.parts[0].data, result.text));
    CHECK_EQ(result.parts[1].data.len, LENGTH);
    sig_round_free(round);
}

static void nothing_is_cut_at(size_t limit) {
    OK(sig_context_note_user_message(h.context, NULL));
    sig_round *round = answered_with_limit(limit);
    CHECK(sig_str_equals(result_at(round, 0).text, sig_bytes(long_text, LENGTH)));
    sig_round_free(round);
}

int main(void) {
    memset(long_text, '-', LENGTH);
    memcpy(long_text, "h\0", 2);
    memcpy(long_text + LENGTH - 2, "\xfft", 2);
    host_open(&h, NULL);
    the_text_and_its_part_are_cut_and_media_stays();
    nothing_is_cut_at(0);
    nothing_is_cut_at(LENGTH);
    nothing_is_cut_at(SIZE_MAX);
    host_close(&h);
}
