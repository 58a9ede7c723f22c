#include "choices.h"

static const uint8_t *input;
static size_t input_left;

void choose_from(const uint8_t *bytes, size_t count) {
    input = bytes;
    input_left = count;
}

bool has_choices(void) { return input_left > 0; }

unsigned choose(unsigned options) { return input_left ? (input_left--, *input++ % options) : 0; }

// Mostly one of a few texts, so that calls meet again; sometimes the input's own bytes.
sig_str any_text(void) {
    static const char *const TEXTS[] = {"{}", "{\"a\":1}", "{ \"a\": 1.0 }", "[2]", "null", "", "{", "\xff"};
    unsigned choice = choose(COUNT(TEXTS) + 1);
    if (choice < COUNT(TEXTS)) return S(TEXTS[choice]);
    size_t length = choose(64);
    sig_str own = sig_bytes(input, length < input_left ? length : input_left);
    input += own.len;
    input_left -= own.len;
    return own;
}

sig_str any_name(void) { return sig_bytes(&"abcd*"[choose(5)], 1); }

sig_call any_call(sig_str id) {
    sig_call call = {.id = id, .tool = any_name()};
    call.args = choose(2) ? any_text() : S("{}");
    call.effect = choose(4) ? 0 : (sig_effect)choose(5);
    return call;
}

sig_gate_answer any_answer(void) {
    sig_gate_answer answer = {.struct_size = sizeof answer, .reason = S("no")};
    answer.action = (sig_gate_action)choose(LIBSIG_GATE_OVERRIDE + 1);
    answer.has_args = choose(4) == 3;
    if (answer.has_args) answer.args = any_text();
    return answer;
}

sig_result any_result(void) {
    sig_result_status status = (sig_result_status)choose(LIBSIG_RESULT_REFUSED + 1);
    return sig_result_of(status, any_text());
}

// Few names, so that a call comes again and a result comes late. One in four is left out.
sig_str any_name_or_none(void) { return choose(4) ? any_name() : S(""); }

sig_guard_call any_guard_call(void) {
    static const sig_str IGNORED[] = {LIBSIG_STR("/a"), LIBSIG_STR("no pointer")};
    sig_guard_call call = {.struct_size = sizeof call, .tool = any_name(), .ignored_arguments = IGNORED};
    call.args = any_text();
    call.id = any_name_or_none();
    call.response = any_name_or_none();
    call.effect = (sig_effect)choose(5);
    call.time_ms = 1 + 60000 * choose(256);
    call.ignored_argument_count = choose(4) ? 0 : choose(COUNT(IGNORED) + 1);
    return call;
}

sig_declaration any_declaration(void) {
    unsigned bits = choose(256);
    return *NEW(sig_declaration, .name = any_name(), .effect = bits % 5, .idempotent = bits & 8, .freeform = bits & 16,
        .access = bits >> 5 == 7 ? LIBSIG_ACCESS_ADMIN : LIBSIG_ACCESS_OPEN);
}

// The limits are low, so that a short sequence meets blocks and stops.
sig_guard_options any_guard_options(void) {
    static const sig_thresholds STRICT = {LIBSIG_STR("repeat"), 2, 2};
    static const sig_str EXEMPT = LIBSIG_STR("a");
    unsigned bits = choose(256);
    return *NEW(sig_guard_options, .stop_after = bits % 3, .max_rounds = bits >> 6 == 3 ? 2 : 0,
        .warn_only = bits % 7 == 6, .thresholds = &STRICT, .threshold_count = bits >> 2 & 1, .exempt = &EXEMPT,
        .exempt_count = bits % 5 == 4);
}

bool succeeds(sig_status status) {
    CHECK(status != LIBSIG_ERROR_INTERNAL);
    return status == LIBSIG_OK;
}
