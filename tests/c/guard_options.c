// Reading and changing the guard's options on a live context.

#include "support.h"

static host h;

static sig_guard_options first_of(const sig_list *list) {
    sig_guard_options options = LIBSIG_INIT(sig_guard_options);
    CHECK_EQ(sig_list_count(list), 1);
    OK(sig_list_guard_options(list, 0, &options, NULL));
    return options;
}

static sig_list *options_of(const sig_context *context) {
    sig_list *list;
    OK(sig_context_guard_options(context, &list, NULL));
    return list;
}

static void set_from_freed_memory(const sig_context *context) {
    char *rule = strdup("repeat"), *pattern = strdup("poll_*"), *mask = strdup("id-[0-9]+");
    sig_thresholds thresholds = {S(rule), 5, LIBSIG_OFF};
    sig_str exempt = S(pattern), masks = S(mask);
    sig_guard_options *options = NEW(sig_guard_options, .stop_after = LIBSIG_OFF, .max_rounds = 40, .warn_only = true,
        .thresholds = &thresholds, .threshold_count = 1, .exempt = &exempt, .exempt_count = 1, .masks = &masks,
        .mask_count = 1);
    OK(sig_context_set_guard_options(context, options, NULL));
    free(rule), free(pattern), free(mask);
}

static void check_as_set(sig_guard_options options) {
    CHECK(options.stop_after == LIBSIG_OFF && options.max_rounds == 40 && options.warn_only);
    CHECK(options.threshold_count == 1 && options.exempt_count == 1 && options.mask_count == 1);
    CHECK(options.thresholds[0].warn == 5 && options.thresholds[0].block == LIBSIG_OFF);
    CHECK_STR(options.thresholds[0].rule, "repeat");
    CHECK_STR(options.exempt[0], "poll_*");
    CHECK_STR(options.masks[0], "id-[0-9]+");
}

static void options_that_were_read_live_as_long_as_their_list(void) {
    sig_context *context;
    OK(sig_context_new(NULL, &context, NULL));
    set_from_freed_memory(context);
    sig_list *before = options_of(context);
    sig_guard_options kept = first_of(before);
    OK(sig_context_set_guard_options(context, NULL, NULL));
    sig_list *after = options_of(context);
    sig_context_free(context);

    check_as_set(kept);
    sig_guard_options defaults = first_of(after);
    CHECK(!defaults.warn_only && !defaults.threshold_count && !defaults.exempt_count && !defaults.mask_count);
    sig_list_free(before);
    sig_list_free(after);
}

static void they_can_be_given_back_and_an_error_changes_nothing(void) {
    sig_context *context;
    sig_str bad_mask = LIBSIG_STR("(");
    OK(sig_context_new(NULL, &context, NULL));
    set_from_freed_memory(context);
    sig_list *list = options_of(context);
    sig_guard_options options = first_of(list);
    OK(sig_context_set_guard_options(context, &options, NULL));
    sig_list_free(list);
    FAILS(INVALID_ARGUMENT,
        sig_context_set_guard_options(context, NEW(sig_guard_options, .masks = &bad_mask, .mask_count = 1), NULL));
    list = options_of(context);
    check_as_set(first_of(list));
    sig_list_free(list);
    sig_context_free(context);
}

static void a_change_counts_from_the_next_round_and_can_lift_a_stop(void) {
    sig_round *round = open_with(&h, NULL);
    OK(sig_context_set_guard_options(h.context, NEW(sig_guard_options, .max_rounds = 1), NULL));
    add_call(round, CALL("read", "1"));
    sig_round_free(round);
    CHECK_EQ(play(&h, "read", "2"), LIBSIG_VERDICT_STOP);
    OK(sig_context_set_guard_options(h.context, NEW(sig_guard_options, .max_rounds = 10), NULL));
    CHECK_EQ(play(&h, "read", "3"), LIBSIG_VERDICT_PROCEED);
}

int main(void) {
    host_open(&h, NULL);
    options_that_were_read_live_as_long_as_their_list();
    they_can_be_given_back_and_an_error_changes_nothing();
    a_change_counts_from_the_next_round_and_can_lift_a_stop();
    host_close(&h);
}
