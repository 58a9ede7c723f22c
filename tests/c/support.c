#include "support.h"

#include <pthread.h>

void check(const char *file, int line, bool holds, const char *condition) {
    if (holds) return;
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    exit(EXIT_FAILURE);
}

void check_number(const char *file, int line, double actual, double expected, const char *expression) {
    if (actual - expected < 1e-9 && expected - actual < 1e-9) return;
    fprintf(stderr, "%s:%d: %s is %.15g, not %.15g\n", file, line, expression, actual, expected);
    exit(EXIT_FAILURE);
}

void check_str(const char *file, int line, sig_str actual, sig_str expected) {
    if (sig_str_equals(actual, expected)) return;
    fprintf(
        stderr, "%s:%d: `%.*s` is not `%.*s`\n", file, line, LIBSIG_PRINTF_ARGS(actual), LIBSIG_PRINTF_ARGS(expected));
    exit(EXIT_FAILURE);
}

void check_names(const char *file, int line, sig_list *list, const char *expected) {
    char joined[256] = "";
    for (size_t i = 0; i < sig_list_count(list); i++) {
        sig_str name;
        size_t used = strlen(joined);
        OK(sig_list_name(list, i, &name, NULL));
        snprintf(joined + used, sizeof joined - used, "%s%.*s", i ? " " : "", LIBSIG_PRINTF_ARGS(name));
    }
    check_str(file, line, S(joined), S(expected));
    sig_list_free(list);
}

bool contains(sig_str text, const char *part) {
    for (size_t at = 0, length = strlen(part); at + length <= text.len; at++)
        if (memcmp(text.ptr + at, part, length) == 0) return true;
    return false;
}

bool same_id(sig_invocation_id a, sig_invocation_id b) { return memcmp(&a, &b, sizeof a) == 0; }

int bump(int *counter) { return __atomic_add_fetch(counter, 1, __ATOMIC_SEQ_CST); }

static void echo(void *user, const sig_job *job) {
    sig_str args = sig_job_invocation(job)->args;
    bump(&((probe *)user)->calls);
    if (contains(args, "silent")) return;
    OK(sig_job_answer(job, contains(args, "error") ? LIBSIG_RESULT_ERROR : LIBSIG_RESULT_OK, args, NULL));
}

static void echo_batch(void *user, const sig_job *const *jobs, size_t count) {
    bump(&((probe *)user)->batches);
    for (size_t i = 0; i < count; i++) {
        if (contains(sig_job_invocation(jobs[i])->args, "crash")) {
            OK(sig_job_fail_batch(jobs[i], S("the server died"), NULL));
            return;
        }
        echo(user, jobs[i]);
    }
}

static void count_deinit(void *user) { bump(&((probe *)user)->deinits); }

const sig_tool_vtable ECHO_TOOL = {sizeof ECHO_TOOL, echo, count_deinit};
const sig_source_vtable ECHO_SOURCE = {sizeof ECHO_SOURCE, echo_batch, count_deinit};

sig_declaration declare(const char *name, sig_effect effect) {
    return *NEW(sig_declaration, .name = S(name), .effect = effect);
}

sig_status add_tool(const sig_registry *registry, sig_declaration declaration, probe *user) {
    sig_tool *tool = NEW(sig_tool, .declaration = &declaration, .user = user, .vtable = &ECHO_TOOL);
    return sig_registry_register(registry, tool, NULL);
}

sig_status add_source(
    const sig_registry *registry, const char *name, const char *first, const char *second, probe *user) {
    sig_declaration tools[] = {declare(first, LIBSIG_EFFECT_READ), declare(second, LIBSIG_EFFECT_READ)};
    sig_source *source = NEW(sig_source, .name = S(name), .declarations = tools, .declaration_count = COUNT(tools),
        .user = user, .vtable = &ECHO_SOURCE);
    return sig_registry_register_source(registry, source, NULL);
}

void host_open(host *self, const sig_context_options *options) {
    *self = (host){0};
    OK(sig_registry_new(NULL, &self->registry, NULL));
    OK(add_tool(self->registry, declare("read", LIBSIG_EFFECT_READ), &self->tools));
    OK(add_tool(self->registry, declare("write", LIBSIG_EFFECT_WRITE), &self->tools));
    OK(add_tool(self->registry, declare("pay", LIBSIG_EFFECT_EXTERNAL), &self->tools));
    OK(add_source(self->registry, "remote", "find", "fetch", &self->source));
    OK(sig_registry_view(self->registry, NULL, &self->view, NULL));
    OK(sig_context_new(options, &self->context, NULL));
}

void host_add(host *self, sig_declaration declaration, void (*invoke)(void *, const sig_job *), void *user) {
    OK(sig_registry_register_function(self->registry, &declaration, invoke, user, NULL));
    sig_view_free(self->view);
    OK(sig_registry_view(self->registry, NULL, &self->view, NULL));
}

void host_close(host *self) {
    sig_registry_free(self->registry);
    sig_view_free(self->view);
    sig_context_free(self->context);
    CHECK_EQ(self->tools.deinits, 3);
    CHECK_EQ(self->source.deinits, 1);
}

sig_round *dispatch(const host *self, const sig_call *calls, size_t count) {
    return dispatch_with(self, NULL, calls, count);
}

sig_round *plan(const host *self, const sig_call *calls, size_t count) { return plan_with(self, NULL, calls, count); }

sig_round *dispatch_with(const host *self, const sig_round_options *options, const sig_call *calls, size_t count) {
    sig_round *round;
    OK(sig_context_dispatch(self->context, self->view, calls, count, options, &round, NULL));
    CHECK_EQ(sig_round_count(round), count);
    return round;
}

sig_round *plan_with(const host *self, const sig_round_options *options, const sig_call *calls, size_t count) {
    sig_round *round;
    OK(sig_context_plan(self->context, self->view, calls, count, options, &round, NULL));
    return round;
}

sig_round *open_with(const host *self, const sig_round_options *options) {
    sig_round *round;
    OK(sig_context_open(self->context, self->view, options, &round, NULL));
    return round;
}

size_t add_call(const sig_round *round, sig_call call) {
    size_t index;
    OK(sig_round_add(round, &call, &index, NULL));
    return index;
}

size_t run_round(const sig_round *round) {
    size_t held;
    OK(sig_round_run(round, &held, NULL));
    return held;
}

sig_status decide(const sig_round *round, size_t index, sig_gate_action action) {
    return sig_round_decide(round, index, NEW(sig_gate_answer, .action = action), NULL);
}

void hold_barriers(void *user, const sig_planned_call *call, const sig_gate *gate) {
    (void)user;
    if (call->effect == LIBSIG_EFFECT_READ) return;
    OK(sig_gate_decide(gate, NEW(sig_gate_answer, .action = LIBSIG_GATE_HOLD), NULL));
}

sig_step next_step(const sig_round *round) {
    sig_step step = LIBSIG_INIT(sig_step);
    OK(sig_round_step(round, &step, NULL));
    return step;
}

sig_batch batch_at(const sig_round *round, size_t index) {
    sig_batch batch = LIBSIG_INIT(sig_batch);
    OK(sig_round_batch(round, index, &batch, NULL));
    return batch;
}

sig_result result_at(const sig_round *round, size_t index) {
    sig_result result = LIBSIG_INIT(sig_result);
    OK(sig_round_result(round, index, &result, NULL));
    return result;
}

sig_planned_call planned_at(const sig_round *round, size_t index) {
    sig_planned_call call = LIBSIG_INIT(sig_planned_call);
    OK(sig_round_call(round, index, &call, NULL));
    return call;
}

sig_record record_at(const sig_list *history, size_t index) {
    sig_record record = LIBSIG_INIT(sig_record);
    OK(sig_list_record(history, index, &record, NULL));
    return record;
}

sig_verdict play(const host *self, const char *tool, const char *args) {
    sig_round *round = dispatch(self, CALLS(CALL(tool, args)));
    sig_verdict verdict = sig_round_verdict(round);
    sig_round_free(round);
    return verdict;
}

void run_off_the_main_thread(void *(*tests)(void *unused)) {
    pthread_t thread;
    OK(pthread_create(&thread, NULL, tests, NULL));
    OK(pthread_join(thread, NULL));
}
