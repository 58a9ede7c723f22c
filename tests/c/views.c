#include "support.h"

static sig_registry *registry;
static probe user;

static sig_view *view_of(const sig_filter *filter) {
    sig_view *view;
    OK(sig_registry_view(registry, filter, &view, NULL));
    return view;
}

// The first letters of the names that a filter admits.
static sig_str admitted(const sig_filter *filter) {
    static char initials[4];
    sig_view *view = view_of(filter);
    size_t count = sig_view_count(view);
    for (size_t i = 0; i < count; i++) {
        sig_declaration tool = LIBSIG_INIT(sig_declaration);
        OK(sig_view_declaration(view, i, &tool, NULL));
        initials[i] = tool.name.ptr[0];
    }
    sig_view_free(view);
    return sig_bytes(initials, count);
}

static void a_mode_grants_access(void) {
    CHECK_STR(admitted(NULL), "o");
    CHECK_STR(admitted(NEW(sig_filter, .is_admin = true)), "o");
    CHECK_STR(admitted(NEW(sig_filter, .mode = LIBSIG_MODE_READ_ONLY)), "or");
    CHECK_STR(admitted(NEW(sig_filter, .mode = LIBSIG_MODE_READ_ONLY, .is_admin = true)), "aor");
    CHECK_STR(admitted(NEW(sig_filter, .mode = LIBSIG_MODE_FULL)), "orw");
    CHECK_STR(admitted(NEW(sig_filter, .mode = LIBSIG_MODE_FULL, .is_admin = true)), "aorw");
}

static void patterns_and_effects_narrow_a_view(void) {
    sig_str allow[] = {LIBSIG_STR("*e*"), LIBSIG_STR("ADMIN")}, deny = LIBSIG_STR("r*d");
    sig_effect writes = LIBSIG_EFFECT_WRITE;
    sig_filter *filter = NEW(sig_filter, .mode = LIBSIG_MODE_FULL, .is_admin = true, .allow = allow, .allow_count = 2);
    CHECK_STR(admitted(filter), "orw");
    filter->deny = &deny;
    filter->deny_count = 1;
    CHECK_STR(admitted(filter), "ow");
    filter->effects = &writes;
    filter->effect_count = 1;
    CHECK_STR(admitted(filter), "w");
}

static void views_are_cached_by_their_whole_request(void) {
    OK(sig_registry_clear_views(registry, NULL));
    sig_view *views[] = {
        view_of(NEW(sig_filter, .agent_id = S("ann"))),
        view_of(NEW(sig_filter, .agent_id = S("ann"))),
        view_of(NEW(sig_filter, .agent_id = S("ann"), .has_binding = true)),
        view_of(NEW(sig_filter, .agent_id = S("bob"))),
    };
    CHECK(views[0] == views[1]);
    CHECK_EQ(sig_registry_cached_views(registry), 3);
    OK(sig_registry_clear_agent_views(registry, S("ann"), NULL));
    CHECK_EQ(sig_registry_cached_views(registry), 1);
    for (uint32_t binding = 1; binding < 10; binding++) sig_view_free(view_of(NEW(sig_filter, .binding = binding)));
    CHECK_EQ(sig_registry_cached_views(registry), 4);

    OK(sig_registry_unregister(registry, S("open"), NULL));
    CHECK_EQ(sig_registry_cached_views(registry), 0);
    CHECK_STR(admitted(NULL), "");
    for (size_t i = 0; i < COUNT(views); i++) {
        CHECK_EQ(sig_view_count(views[i]), 1);
        CHECK_EQ(user.deinits, 0);
        sig_view_free(views[i]);
    }
    CHECK_EQ(user.deinits, 1);
}

static void a_hidden_tool_looks_missing(void) {
    host h = {.view = view_of(NEW(sig_filter, .mode = LIBSIG_MODE_READ_ONLY))};
    size_t index;
    FAILS(NOT_FOUND, sig_view_find(h.view, S("write"), &index, NULL));
    OK(sig_context_new(NULL, &h.context, NULL));
    sig_round *round = dispatch(&h, CALLS(CALL("write", "{}"), CALL("writ", "{}")));
    CHECK_EQ(planned_at(round, 0).refusal, LIBSIG_REFUSAL_UNKNOWN_TOOL);
    CHECK(!contains(result_at(round, 1).text, "write"));
    CHECK_EQ(user.calls, 0);
    sig_round_free(round);
    sig_context_free(h.context);
    sig_view_free(h.view);
}

int main(void) {
    static const char *const NAMES[] = {"open", "read", "write", "admin"};
    OK(sig_registry_new(NEW(sig_registry_options, .view_cache_size = 4), &registry, NULL));
    for (sig_access access = LIBSIG_ACCESS_OPEN; access <= LIBSIG_ACCESS_ADMIN; access++) {
        sig_declaration tool =
            declare(NAMES[access], access < LIBSIG_ACCESS_WRITE ? LIBSIG_EFFECT_READ : LIBSIG_EFFECT_WRITE);
        tool.access = access;
        OK(add_tool(registry, tool, &user));
    }
    a_mode_grants_access();
    patterns_and_effects_narrow_a_view();
    views_are_cached_by_their_whole_request();
    a_hidden_tool_looks_missing();
    sig_registry_free(registry);
}
