// The main job, as every consumer runs it: a duplicate is shared, a hidden tool is refused, and a loop is stopped.

#include <sig_inline.h>
#include <stdio.h>
#include <stdlib.h>

enum { CALLS = 3, MAX_ROUNDS = 50 };

static sig_error *error;

static void check(sig_status status) {
    if (status != LIBSIG_OK) {
        fprintf(stderr, "%s\n", sig_error_message(error));
        exit(EXIT_FAILURE);
    }
}

static void echo(void *user, const sig_job *job) {
    (void)user;
    check(sig_job_answer(job, LIBSIG_RESULT_OK, sig_job_invocation(job)->args, &error));
}

static void add_tool(const sig_registry *registry, const char *name, sig_access access) {
    sig_declaration declaration = LIBSIG_INIT(sig_declaration);
    declaration.name = sig_cstr(name);
    declaration.effect = LIBSIG_EFFECT_READ;
    declaration.access = access;
    check(sig_registry_register_function(registry, &declaration, echo, NULL, &error));
}

static void print_results(const sig_round *round) {
    for (size_t i = 0; i < CALLS; i++) {
        sig_result result = LIBSIG_INIT(sig_result);
        check(sig_round_result(round, i, &result, &error));
        if (result.status == LIBSIG_RESULT_REFUSED) {
            puts("refused");
        } else {
            printf("%s: %.*s\n", result.from_cache ? "shared" : "ran", LIBSIG_PRINTF_ARGS(result.text));
        }
    }
}

int main(void) {
    sig_registry *registry;
    sig_view *view;
    sig_context *context;
    check(sig_registry_new(NULL, &registry, &error));
    add_tool(registry, "echo", LIBSIG_ACCESS_OPEN);
    add_tool(registry, "secret", LIBSIG_ACCESS_ADMIN);
    check(sig_registry_view(registry, NULL, &view, &error));
    check(sig_context_new(NULL, &context, &error));

    const sig_call calls[CALLS] = {
        sig_call_of("a", "echo", "{\"n\":1}"),
        sig_call_of("b", "echo", "{ \"n\": 1.0 }"),
        sig_call_of("c", "secret", "{}"),
    };
    bool stopped = false;
    for (int turn = 0; turn < MAX_ROUNDS && !stopped; turn++) {
        sig_round *round;
        check(sig_context_dispatch(context, view, calls, CALLS, NULL, &round, &error));
        if (turn == 0) {
            print_results(round);
        }
        stopped = sig_round_verdict(round) == LIBSIG_VERDICT_STOP;
        sig_round_free(round);
    }
    puts(stopped ? "the loop was stopped" : "the loop went on");

    sig_context_free(context);
    sig_view_free(view);
    sig_registry_free(registry);
}
