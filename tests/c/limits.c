// Input past a limit is refused before it is read: all of it lies in memory that faults when it is touched.

#define _DEFAULT_SOURCE  // for MAP_ANONYMOUS

#include "support.h"

#include <sys/mman.h>

#define MIB ((size_t)1 << 20)

static const void *untouchable;

static sig_str over(size_t limit) { return sig_bytes(untouchable, limit + 1); }

static void arguments(void) {
    uint64_t signature;
    sig_text *text;
    FAILS(LIMIT, sig_signature(S("read"), over(16 * MIB), &signature, NULL));
    FAILS(LIMIT, sig_canonical(over(16 * MIB), &text, NULL));

    host h;
    host_open(&h, NULL);
    sig_round *round = dispatch(&h, CALLS((sig_call){.tool = S("read"), .args = over(16 * MIB)}, CALL("read", "{}")));
    CHECK_EQ(result_at(round, 0).status, LIBSIG_RESULT_REFUSED);
    CHECK(contains(result_at(round, 0).text, "over the limit of 16777216"));
    CHECK_EQ(result_at(round, 1).status, LIBSIG_RESULT_OK);
    sig_round_free(round);

    const sig_invocation *huge = NEW(sig_invocation, .tool = S("read"), .args = over(16 * MIB));
    FAILS(LIMIT, sig_context_record(h.context, huge, LIBSIG_EFFECT_READ, NEW(sig_result, .text = S("")), NULL));
    host_close(&h);
}

static void calls_in_a_round(void) {
    host h;
    sig_round *round;
    host_open(&h, NULL);
    FAILS(LIMIT, sig_context_dispatch(h.context, h.view, untouchable, 100001, NULL, &round, NULL));
    FAILS(LIMIT, sig_context_plan(h.context, h.view, untouchable, 100001, NULL, &round, NULL));
    CHECK_EQ(play(&h, "read", "{}"), LIBSIG_VERDICT_PROCEED);
    host_close(&h);
}

static void declarations(void) {
    sig_registry *registry;
    probe user = {0};
    OK(sig_registry_new(NULL, &registry, NULL));
    FAILS(LIMIT, add_tool(registry, *NEW(sig_declaration, .name = over(1024)), &user));
    FAILS(LIMIT, add_tool(registry, *NEW(sig_declaration, .name = S("a"), .description = over(MIB)), &user));
    FAILS(LIMIT, add_tool(registry, *NEW(sig_declaration, .name = S("a"), .schema = over(MIB)), &user));
    FAILS(LIMIT, sig_registry_register_source(registry, NEW(sig_source, .name = over(1024)), NULL));
    sig_registry_free(registry);
    CHECK_EQ(user.deinits, 0);
}

static void masks(void) {
    sig_guard *guard;
    sig_str halves[] = {over(MIB / 2), over(MIB / 2)};
    FAILS(LIMIT, sig_guard_new(NEW(sig_guard_options, .masks = untouchable, .mask_count = 6001), &guard, NULL));
    FAILS(LIMIT, sig_guard_new(NEW(sig_guard_options, .masks = halves, .mask_count = 2), &guard, NULL));
}

static void messages_and_snapshots(void) {
    sig_list *list;
    sig_text *cursor;
    sig_context *context;
    sig_mcp_tools *tools;
    FAILS(LIMIT, sig_format_parse_calls(LIBSIG_FORMAT_ANTHROPIC, over(64 * MIB), &list, NULL));
    FAILS(LIMIT, sig_mcp_parse_result(over(64 * MIB), &list, NULL));
    OK(sig_mcp_tools_new(NULL, &tools, NULL));
    FAILS(LIMIT, sig_mcp_tools_add_page(tools, over(64 * MIB), &cursor, NULL));
    sig_mcp_tools_free(tools);
    FAILS(LIMIT, sig_context_restore(over(256 * MIB), &context, NULL));
}

int main(void) {
    untouchable = mmap(NULL, 257 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(untouchable != MAP_FAILED);
    arguments();
    calls_in_a_round();
    declarations();
    masks();
    messages_and_snapshots();
}
