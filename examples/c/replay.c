// Replays recorded runs through dispatch: `replay FILE...`, where each file is a trace, as `sig audit` reads it.
//
// One source declares the tools of a run and serves its recorded results. A line for each run, and one for all, counts
// the calls, those equal to an earlier call of the run, those that shared a result, and the rounds with each verdict.
// The exit status is 1 if a file cannot be read, or if a call does not get its own result.

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "json_line.h"

// One line of a trace: an event, or a call with its result.
typedef struct {
    cJSON *json;  // It owns the strings.
    sig_str event, turn;
    sig_call call;
    sig_result result;
    uint64_t time_ms;  // A line without a time has that of the line before.
} step;

typedef struct {
    step *steps;
    size_t count;
    const step *playing;  // The first step of the round that is being dispatched.
} trace;

typedef struct {
    size_t calls, results, duplicates, shared, verdicts[LIBSIG_VERDICT_STOP + 1];
} tally;

static void *resize(void *items, size_t count, size_t size) {
    if ((items = realloc(items, (count ? count : 1) * size))) return items;
    perror("replay");
    exit(EXIT_FAILURE);
}

static bool is(sig_str text, const char *word) { return sig_str_equals(text, sig_cstr(word)); }

// ---- Reading a trace ------------------------------------------------------------------------------------------------

static bool read_effect(sig_str name, sig_call *call) {
    static const char *const EFFECTS[] = {"unknown", "read", "write", "external", "poll"};
    for (sig_effect effect = 0; effect <= LIBSIG_EFFECT_POLL && !call->has_effect; effect++) {
        call->has_effect = is(name, EFFECTS[effect]);
        if (call->has_effect) call->effect = effect;
    }
    return call->has_effect || !name.ptr;
}

static bool has_flag(const cJSON *json, const char *name) {
    return cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(json, name));
}

static sig_result read_result(cJSON *json, char *line) {
    sig_result result = sig_result_of(LIBSIG_RESULT_OK, json_line_text(json, line, "result"));
    if (has_flag(json, "is_error")) result.status = LIBSIG_RESULT_ERROR;
    if (has_flag(json, "transient")) result.status = LIBSIG_RESULT_TRANSIENT_ERROR;
    if (!result.text.ptr) result.status = LIBSIG_RESULT_OUTCOME_UNKNOWN;
    result.state = json_line_text(json, line, "state");
    return result;
}

// Gives what is wrong with the line, or NULL.
static const char *read_step(char *line, uint64_t *time_ms, step *out) {
    cJSON *json = json_line_parse(line);
    *out = (step){.json = json};
    if (!json) return "this is not one JSON object in UTF-8";

    out->event = json_line_text(json, line, "event");
    if (out->event.ptr) return is(out->event, "user") || is(out->event, "compact") ? NULL : "the event is unknown";

    const cJSON *time = cJSON_GetObjectItemCaseSensitive(json, "time_ms");
    if (cJSON_IsNumber(time) && time->valuedouble >= 0 && time->valuedouble < (double)UINT64_MAX)
        *time_ms = (uint64_t)time->valuedouble;
    out->time_ms = *time_ms;
    out->turn = json_line_text(json, line, "turn");
    out->call.id = json_line_text(json, line, "id");
    out->call.tool = json_line_text(json, line, "tool");
    out->call.args = json_line_text(json, line, "args");
    out->result = read_result(json, line);
    if (!out->call.tool.ptr) return "a line needs \"tool\" or \"event\"";
    return read_effect(json_line_text(json, line, "effect"), &out->call) ? NULL : "the effect is unknown";
}

static bool read_trace(const char *path, trace *run) {
    FILE *file = fopen(path, "r");
    char *line = NULL;
    size_t line_capacity = 0, capacity = 0, number = 0;
    uint64_t time_ms = 0;
    const char *fault = NULL;
    for (ssize_t length; file && !fault && (length = getline(&line, &line_capacity, file)) >= 0;) {
        number++;
        if (strspn(line, " \t\r\n") == (size_t)length) continue;
        if (run->count == capacity) run->steps = resize(run->steps, capacity = 2 * capacity + 64, sizeof(step));
        if (strlen(line) < (size_t)length) fault = "this is not UTF-8 text: it has a NUL byte";
        else fault = read_step(line, &time_ms, &run->steps[run->count++]);
    }
    bool unreadable = !file || ferror(file);
    if (unreadable) fprintf(stderr, "replay: %s: %s\n", path, strerror(errno));
    if (fault) fprintf(stderr, "replay: %s:%zu: %s\n", path, number, fault);
    free(line);
    if (file) fclose(file);
    return !unreadable && !fault;
}

static void free_trace(trace *run) {
    for (size_t i = 0; i < run->count; i++) cJSON_Delete(run->steps[i].json);
    free(run->steps);
}

// ---- Replaying it ---------------------------------------------------------------------------------------------------

static void serve_recorded_results(void *user, const sig_job *const *jobs, size_t count) {
    const trace *run = user;
    for (size_t i = 0; i < count; i++) sig_job_complete(jobs[i], &run->playing[sig_job_index(jobs[i])].result, NULL);
}

// A view of the tools that the run calls. A trace has no schemas, so they take any text.
static sig_status view_of(trace *run, sig_view **out, sig_error **error) {
    sig_declaration *tools = resize(NULL, run->count, sizeof *tools);
    size_t count = 0;
    for (size_t i = 0; i < run->count; i++) {
        sig_str name = run->steps[i].call.tool;
        size_t known = 0;
        while (known < count && !sig_str_equals(tools[known].name, name)) known++;
        if (name.len && known == count)
            tools[count++] = (sig_declaration){.struct_size = sizeof *tools, .name = name, .freeform = true};
    }
    sig_source_vtable vtable = {.struct_size = sizeof vtable, .invoke_batch = serve_recorded_results};
    sig_source source = {.struct_size = sizeof source, .name = LIBSIG_STR("recording"), .declarations = tools,
        .declaration_count = count, .user = run, .vtable = &vtable};

    sig_registry *registry = NULL;
    sig_status status = sig_registry_new(NULL, &registry, error);
    if (status == LIBSIG_OK) status = sig_registry_register_source(registry, &source, error);
    if (status == LIBSIG_OK) status = sig_registry_all(registry, out, error);
    sig_registry_free(registry);  // The view keeps the source alive.
    free(tools);
    return status;
}

// Counts a result only if it is the one that the plan promised.
static void count_result(const sig_round *round, size_t index, const step *steps, tally *counts) {
    sig_planned_call plan = LIBSIG_INIT(sig_planned_call);
    sig_result result = LIBSIG_INIT(sig_result);
    if (sig_round_call(round, index, &plan, NULL) || sig_round_result(round, index, &result, NULL)) return;

    bool shared = plan.decision == LIBSIG_DECISION_SHARE;
    sig_result promised = steps[shared ? plan.shared_with : index].result;
    if (plan.decision == LIBSIG_DECISION_REFUSE) promised = sig_result_of(LIBSIG_RESULT_REFUSED, plan.message);
    counts->results += result.status == promised.status && sig_str_equals(result.text, promised.text);
    counts->shared += shared;
}

static bool share_a_turn(const step *a, const step *b) {
    return a->turn.ptr && b->turn.ptr && sig_str_equals(a->turn, b->turn);
}

// Dispatches the round that starts at `run->playing`, whose calls it copies to `calls`, and moves on past it.
static sig_status play_round(trace *run, sig_context *context, const sig_view *view, sig_call *calls, tally *counts,
                             sig_error **error) {
    const step *steps = run->playing;
    size_t left = run->count - (size_t)(steps - run->steps), count = 1;
    while (count < left && share_a_turn(steps, &steps[count])) count++;
    for (size_t i = 0; i < count; i++) calls[i] = steps[i].call;

    sig_round_options options = {.struct_size = sizeof options, .has_time_ms = true, .time_ms = steps->time_ms};
    sig_round *round;
    sig_status status = sig_context_dispatch(context, view, calls, count, &options, &round, error);
    if (status != LIBSIG_OK) return status;
    for (size_t i = 0; i < sig_round_count(round); i++) count_result(round, i, steps, counts);
    counts->verdicts[sig_round_verdict(round)]++;
    counts->calls += count;
    run->playing += count;
    sig_round_free(round);
    return LIBSIG_OK;
}

static sig_status count_duplicates(const sig_call *calls, tally *counts, sig_error **error) {
    size_t *first = resize(NULL, counts->calls, sizeof *first);
    sig_status status = sig_dedup(calls, counts->calls, first, error);
    for (size_t i = 0; status == LIBSIG_OK && i < counts->calls; i++) counts->duplicates += first[i] != i;
    free(first);
    return status;
}

static sig_status play(trace *run, tally *counts, sig_error **error) {
    sig_call *calls = resize(NULL, run->count, sizeof *calls);
    sig_view *view = NULL;
    sig_context *context = NULL;
    sig_status status = view_of(run, &view, error);
    if (status == LIBSIG_OK) status = sig_context_new(NULL, &context, error);

    for (size_t next = 0; status == LIBSIG_OK && next < run->count; next = (size_t)(run->playing - run->steps)) {
        run->playing = &run->steps[next];
        sig_str event = run->playing->event;
        if (event.ptr) run->playing++;
        if (is(event, "user")) status = sig_context_note_user_message(context, error);
        else if (is(event, "compact")) status = sig_context_note_compaction(context, error);
        else status = play_round(run, context, view, calls + counts->calls, counts, error);
    }
    if (status == LIBSIG_OK) status = count_duplicates(calls, counts, error);

    sig_context_free(context);
    sig_view_free(view);
    free(calls);
    return status;
}

// ---- Reporting ------------------------------------------------------------------------------------------------------

static void report(const tally *counts, const char *name) {
    printf("%7zu %7zu %10zu %6zu %6zu %7zu %7zu  ", counts->calls, counts->results, counts->duplicates, counts->shared,
        counts->verdicts[LIBSIG_VERDICT_WARN], counts->verdicts[LIBSIG_VERDICT_BLOCK],
        counts->verdicts[LIBSIG_VERDICT_STOP]);
    for (; *name; name++) putchar((unsigned char)*name < ' ' ? '?' : *name);  // A name must not steer the terminal.
    puts("");
}

static void add(tally *total, const tally *counts) {
    total->calls += counts->calls;
    total->results += counts->results;
    total->duplicates += counts->duplicates;
    total->shared += counts->shared;
    for (sig_verdict verdict = 0; verdict <= LIBSIG_VERDICT_STOP; verdict++)
        total->verdicts[verdict] += counts->verdicts[verdict];
}

static bool replay(const char *path, tally *total) {
    trace run = {0};
    tally counts = {0};
    sig_error *error = NULL;
    bool played = read_trace(path, &run) && play(&run, &counts, &error) == LIBSIG_OK;
    if (error) fprintf(stderr, "replay: %s: %s\n", path, sig_error_message(error));
    sig_error_free(error);
    free_trace(&run);
    if (!played) return false;

    report(&counts, path);
    add(total, &counts);
    if (counts.results != counts.calls) fprintf(stderr, "replay: %s: a call did not get its own result\n", path);
    return counts.results == counts.calls;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: replay FILE...\n", stderr);
        return EXIT_FAILURE;
    }
    tally total = {0};
    bool all_well = true;
    puts("  calls results duplicates shared warned blocked stopped  run");
    for (int i = 1; i < argc; i++) all_well &= replay(argv[i], &total);
    report(&total, "total");
    return all_well ? EXIT_SUCCESS : EXIT_FAILURE;
}
