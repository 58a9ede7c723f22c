#include "support.h"

static sig_registry *new_registry(void) {
    sig_registry *registry;
    OK(sig_registry_new(NULL, &registry, NULL));
    return registry;
}

static void a_declaration_is_copied_and_read_back(void) {
    sig_registry *registry = new_registry();
    probe user = {0};
    char lent[] = "{ \"type\" : \"object\" }", pointer[] = "/reason";
    sig_str ignored = S(pointer);
    OK(add_tool(registry, *NEW(sig_declaration, .name = S("t"), .description = S("Tests."), .schema = S(lent),
        .effect = LIBSIG_EFFECT_POLL, .access = LIBSIG_ACCESS_ADMIN, .idempotent = true, .ignored_arguments = &ignored,
        .ignored_argument_count = 1), &user));
    lent[0] = pointer[0] = '?';

    sig_view *all;
    sig_declaration tool = LIBSIG_INIT(sig_declaration);
    OK(sig_registry_all(registry, &all, NULL));
    sig_registry_free(registry);
    OK(sig_view_declaration(all, 0, &tool, NULL));
    CHECK_STR(tool.description, "Tests.");
    CHECK_STR(tool.schema, "{ \"type\" : \"object\" }");
    CHECK(tool.effect == LIBSIG_EFFECT_POLL && tool.access == LIBSIG_ACCESS_ADMIN && tool.idempotent && !tool.freeform);
    CHECK_EQ(tool.ignored_argument_count, 1);
    CHECK_STR(tool.ignored_arguments[0], "/reason");
    sig_view_free(all);
}

static void a_failed_registration_takes_and_changes_nothing(void) {
    sig_registry *registry = new_registry();
    probe first = {0}, refused = {0};
    OK(add_tool(registry, declare("taken", 0), &first));
    OK(add_source(registry, "source", "a", "b", &first));
    FAILS(DUPLICATE, add_tool(registry, declare("taken", 0), &refused));
    FAILS(DUPLICATE, add_source(registry, "other", "new", "taken", &refused));
    FAILS(DUPLICATE, add_source(registry, "other", "twin", "twin", &refused));
    FAILS(DUPLICATE, add_source(registry, "source", "c", "d", &refused));
    FAILS(INVALID_ARGUMENT, add_tool(registry, declare("", 0), &refused));
    FAILS(NOT_FOUND, sig_registry_unregister(registry, S("new"), NULL));
    FAILS(OWNED_BY_SOURCE, sig_registry_unregister(registry, S("a"), NULL));
    FAILS(NOT_FOUND, sig_registry_unregister_source(registry, S("other"), NULL));
    CHECK_EQ(sig_registry_count(registry), 3);
    CHECK_EQ(first.deinits, 0);
    sig_registry_free(registry);
    CHECK_EQ(first.deinits, 2);
    CHECK_EQ(refused.deinits, 0);
}

static sig_handler handler_of(const sig_view *view, const char *tool) {
    size_t index;
    sig_handler handler = LIBSIG_INIT(sig_handler);
    OK(sig_view_find(view, S(tool), &index, NULL));
    OK(sig_view_handler(view, index, &handler, NULL));
    return handler;
}

static void a_source_is_replaced_as_a_unit_while_views_keep_the_old_one(void) {
    sig_registry *registry = new_registry();
    probe old = {0}, new = {0};
    sig_view *before, *after;
    OK(add_source(registry, "source", "kept", "dropped", &old));
    OK(sig_registry_all(registry, &before, NULL));
    sig_declaration kept = declare("kept", 0);
    OK(sig_registry_replace_source(registry, NEW(sig_source, .name = S("source"), .declarations = &kept,
        .declaration_count = 1, .user = &new, .vtable = &ECHO_SOURCE), NULL));
    OK(sig_registry_all(registry, &after, NULL));

    CHECK(handler_of(before, "dropped").user == &old && handler_of(after, "kept").user == &new);
    CHECK_STR(handler_of(after, "kept").source, "source");
    CHECK_EQ(sig_view_count(after), 1);
    CHECK_EQ(old.deinits, 0);
    sig_view_free(before);
    CHECK_EQ(old.deinits, 1);
    sig_view_free(after);
    OK(sig_registry_unregister_source(registry, S("source"), NULL));
    CHECK_EQ(new.deinits, 1);
    sig_registry_free(registry);
}

static void a_source_that_replaces_itself_stays_open(void) {
    sig_registry *registry = new_registry();
    probe server = {0};
    sig_declaration tools[] = {declare("new", 0), declare("new", 0)};
    sig_source *again = NEW(sig_source, .name = S("source"), .declarations = tools, .declaration_count = 2,
        .user = &server, .vtable = &ECHO_SOURCE);
    OK(add_source(registry, "source", "old", "older", &server));
    FAILS(DUPLICATE, sig_registry_replace_source(registry, again, NULL));
    again->declaration_count = 1;
    OK(sig_registry_replace_source(registry, again, NULL));
    CHECK_EQ(sig_registry_count(registry), 1);
    CHECK_EQ(server.deinits, 0);
    sig_registry_free(registry);
    CHECK_EQ(server.deinits, 1);
}

// The digits of `order` in base 4 say which handle goes when.
static void free_in_order(int order) {
    host h;
    host_open(&h, NULL);
    sig_round *round = plan(&h, CALLS(CALL("read", "1"), CALL("find", "2")));
    int holders = 3;
    for (int i = 0; i < 4; i++, order /= 4) {
        if (order % 4 == 0) sig_registry_free(h.registry), holders--;
        if (order % 4 == 1) sig_view_free(h.view), holders--;
        if (order % 4 == 2) sig_round_free(round), holders--;
        if (order % 4 == 3) sig_context_free(h.context);
        CHECK_EQ(h.source.deinits, holders == 0);
    }
    CHECK_EQ(h.tools.deinits, 3);
}

static void handles_are_freed_in_any_order(void) {
    for (int order = 0; order < 256; order++)
        if ((1 << order % 4 | 1 << order / 4 % 4 | 1 << order / 16 % 4 | 1 << order / 64) == 15) free_in_order(order);
}

static void arguments_are_validated_if_the_build_can(void) {
    host h = {0};
    sig_status status = sig_registry_new(NEW(sig_registry_options, .validate_arguments = true), &h.registry, NULL);
    CHECK_EQ(status, HAS_SCHEMA ? LIBSIG_OK : LIBSIG_ERROR_UNSUPPORTED);
    if (!HAS_SCHEMA) return;

    OK(add_tool(h.registry, *NEW(sig_declaration, .name = S("t"), .schema = S("{\"required\":[\"a\"]}")), &h.tools));
    OK(sig_registry_all(h.registry, &h.view, NULL));
    OK(sig_context_new(NULL, &h.context, NULL));
    sig_round *round = dispatch(&h, CALLS(CALL("t", "{}"), CALL("t", "{\"a\":1}")));
    CHECK_EQ(planned_at(round, 0).refusal, LIBSIG_REFUSAL_INVALID_ARGUMENTS);
    CHECK_EQ(result_at(round, 1).status, LIBSIG_RESULT_OK);
    sig_round_free(round);
    sig_context_free(h.context);
    sig_view_free(h.view);
    sig_registry_free(h.registry);
}

int main(void) {
    a_declaration_is_copied_and_read_back();
    a_failed_registration_takes_and_changes_nothing();
    a_source_is_replaced_as_a_unit_while_views_keep_the_old_one();
    a_source_that_replaces_itself_stays_open();
    handles_are_freed_in_any_order();
    arguments_are_validated_if_the_build_can();
}
