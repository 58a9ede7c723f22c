// Both headers beside <signal.h>, which owns sig_t, SIG_ERR and SIG_BLOCK. This is built as C99 and as C++11.

#include <signal.h>

#include <sig.h>
#include <sig_inline.h>

static const sig_str WITH_NUL = LIBSIG_STR("a\0b");

static void echo(void *user, const sig_job *job) {
    (void)user;
    sig_job_answer(job, LIBSIG_RESULT_OK, sig_job_invocation(job)->args, NULL);
}

int main(void) {
    sig_t system_handler = SIG_ERR;
    sig_registry *registry = NULL;
    sig_view *view = NULL;
    sig_context *context = NULL;
    sig_round *round = NULL;
    sig_declaration tool = LIBSIG_INIT(sig_declaration);
    sig_result result = LIBSIG_INIT(sig_result);
    sig_call call = sig_call_of(NULL, "echo", "[1]");
    tool.name = call.tool;

    bool failed = sig_registry_new(NULL, &registry, NULL) ||
                  sig_registry_register_function(registry, &tool, echo, NULL, NULL) ||
                  sig_registry_view(registry, NULL, &view, NULL) || sig_context_new(NULL, &context, NULL) ||
                  sig_context_dispatch(context, view, &call, 1, NULL, &round, NULL) ||
                  sig_round_result(round, 0, &result, NULL) || !sig_str_equals(result.text, sig_cstr("[1]"));

    sig_round_free(round);
    sig_context_free(context);
    sig_view_free(view);
    sig_registry_free(registry);
    return failed || WITH_NUL.len != 3 || sig_str_equals(WITH_NUL, sig_cstr("a")) || system_handler == SIG_DFL;
}
