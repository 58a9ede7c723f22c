// Plays scenario.txt, whose top describes the commands, through the C ABI: `player FILE`.

#include "rounds.h"
#include "script.h"

typedef struct {
    sig_str tool;
    sig_result result;
    sig_metadata metadata;
} reply;

static sig_registry *registry;
static sig_guard *guard;
static sig_list *parsed;
static sig_declaration declarations[MAX_ITEMS];
static char descriptions[MAX_ITEMS][64];
static reply replies[MAX_ITEMS];
static size_t declaration_count, reply_count;

static sig_status print_text(const char *label, sig_text *text) {
    printf("%s %s\n", label, text ? sig_text_str(text).ptr : "-");
    sig_text_free(text);
    return LIBSIG_OK;
}

// Prints each item of a list, from `first` on, and frees it.
static sig_status print_list(sig_list *list, size_t first, sig_status (*print)(const sig_list *, size_t)) {
    sig_status status = LIBSIG_OK;
    for (size_t i = first; i < sig_list_count(list) && status == LIBSIG_OK; i++) status = print(list, i);
    sig_list_free(list);
    return status;
}

// ---- Tools ----------------------------------------------------------------------------------------------------------

static reply *reply_of(sig_str tool) {
    for (size_t i = 0; i < reply_count; i++)
        if (sig_str_equals(replies[i].tool, tool)) return &replies[i];
    reply *fresh = &replies[next_slot(&reply_count)];
    *fresh = (reply){.tool = tool, .result = LIBSIG_INIT(sig_result)};
    return fresh;
}

static void invoke_batch(void *user, const sig_job *const *jobs, size_t count) {
    (void)user;
    for (size_t i = 0; i < count; i++) {
        const sig_result *result = &reply_of(sig_job_invocation(jobs[i])->tool)->result;
        if (result->status == REPLY_FAIL) sig_job_fail_batch(jobs[i], result->text, NULL);
        if (result->status >= REPLY_STOP) return;
        sig_job_complete(jobs[i], result, NULL);
    }
}

static void invoke(void *user, const sig_job *job) { invoke_batch(user, &job, 1); }

static void declare(char **field) {
    size_t slot = next_slot(&declaration_count);
    snprintf(descriptions[slot], sizeof descriptions[slot], "Does %s.", field[1]);
    declarations[slot] = (sig_declaration){.struct_size = sizeof(sig_declaration), .name = sig_cstr(field[1]),
        .description = sig_cstr(descriptions[slot]), .effect = constant(EFFECTS, field[2]),
        .access = constant(ACCESSES, field[3]), .schema = sig_cstr(field[4])};
}

static sig_status register_tool(void) {
    if (take(&declaration_count) != 1) die("tool", "it needs one declaration");
    return sig_registry_register_function(registry, declarations, invoke, NULL, NULL);
}

static sig_status register_source(const char *name) {
    sig_source_vtable vtable = {.struct_size = sizeof vtable, .invoke_batch = invoke_batch};
    sig_source source = {.struct_size = sizeof source, .name = sig_cstr(name), .declarations = declarations,
        .declaration_count = take(&declaration_count), .vtable = &vtable};
    return sig_registry_register_source(registry, &source, NULL);
}

static sig_status take_view(const char *mode, sig_str deny) {
    sig_filter filter = {.struct_size = sizeof filter, .mode = constant(MODES, mode), .deny = &deny, .deny_count = 1};
    sig_view *old = view;
    TRY(sig_registry_view(registry, &filter, &view, NULL));
    sig_view_free(old);
    printf("view");
    for (size_t i = 0; i < sig_view_count(view); i++) {
        sig_declaration tool = LIBSIG_INIT(sig_declaration);
        TRY(sig_view_declaration(view, i, &tool, NULL));
        printf(" %.*s", S(tool.name));
    }
    puts("");
    return LIBSIG_OK;
}

static void rate(char **field) {
    reply *rated = reply_of(sig_cstr(field[1]));
    rated->metadata = (sig_metadata){.struct_size = sizeof(sig_metadata), .confidence = atof(field[2]),
        .relevance = atof(field[3]), .finding = sig_cstr(field[4])};
    rated->result.metadata = &rated->metadata;
}

// ---- The context ----------------------------------------------------------------------------------------------------

static sig_status print_record(const sig_list *list, size_t index) {
    sig_record record = LIBSIG_INIT(sig_record);
    TRY(sig_list_record(list, index, &record, NULL));
    printf("record %.*s %" PRIu32 " %s %s\n", S(record.invocation->tool), record.invocation->attempt,
        EFFECTS[record.effect], RESULTS[record.status]);
    return LIBSIG_OK;
}

static sig_status history(size_t count) {
    sig_list *list;
    TRY(sig_context_history(context, &list, NULL));
    return print_list(list, sig_list_count(list) > count ? sig_list_count(list) - count : 0, print_record);
}

static sig_status print_name(const sig_list *list, size_t index) {
    sig_str name;
    TRY(sig_list_name(list, index, &name, NULL));
    printf(" %.*s", S(name));
    return LIBSIG_OK;
}

static sig_status recent(size_t count) {
    sig_list *list;
    TRY(sig_context_recent_tools(context, count, &list, NULL));
    printf("recent");
    TRY(print_list(list, 0, print_name));
    puts("");
    return LIBSIG_OK;
}

static sig_status redundant(sig_call call) {
    bool flag;
    TRY(sig_context_is_redundant(context, &call, &flag, NULL));
    printf("redundant %d\n", flag);
    return LIBSIG_OK;
}

static sig_status print_row(const sig_list *list, size_t index) {
    sig_effectiveness row = LIBSIG_INIT(sig_effectiveness);
    TRY(sig_list_effectiveness(list, index, &row, NULL));
    printf("statistics %.*s %" PRIu64 " %" PRIu64 " %d %.0f\n", S(row.tool), row.uses, row.successes, row.reliable,
        row.score * 1000);
    return LIBSIG_OK;
}

static sig_status print_pattern(const sig_list *list, size_t index) {
    sig_pattern pattern = LIBSIG_INIT(sig_pattern);
    TRY(sig_list_pattern(list, index, &pattern, NULL));
    printf("pattern %s %" PRIu32 " [%.*s]", PATTERNS[pattern.kind], pattern.count, S(pattern.subject));
    for (size_t i = 0; i < pattern.tool_count; i++) printf(" %.*s", S(pattern.tools[i]));
    puts("");
    return LIBSIG_OK;
}

static sig_status reload(void) {
    sig_text *snapshot;
    sig_context *old = context;
    TRY(sig_context_snapshot(context, &snapshot, NULL));
    sig_status status = sig_context_restore(sig_text_str(snapshot), &context, NULL);
    sig_text_free(snapshot);
    if (status == LIBSIG_OK) sig_context_free(old);
    return status;
}

static sig_status set_guard_options(char **field) {
    sig_thresholds thresholds = {
        .rule = sig_cstr(field[3]), .warn = (uint32_t)number(field[4]), .block = (uint32_t)number(field[5])};
    sig_guard_options wanted = {.struct_size = sizeof wanted, .stop_after = (uint32_t)number(field[1]),
        .max_rounds = (uint32_t)number(field[2]), .thresholds = &thresholds, .threshold_count = 1};
    return sig_context_set_guard_options(context, &wanted, NULL);
}

static sig_status print_guard_options(const sig_list *list, size_t index) {
    sig_guard_options read = LIBSIG_INIT(sig_guard_options);
    TRY(sig_list_guard_options(list, index, &read, NULL));
    printf("guard_options %" PRIu32 " %" PRIu32 "\n", read.stop_after, read.max_rounds);
    for (size_t i = 0; i < read.threshold_count; i++) {
        sig_thresholds rule = read.thresholds[i];
        printf("thresholds %.*s %" PRIu32 " %" PRIu32 "\n", S(rule.rule), rule.warn, rule.block);
    }
    return LIBSIG_OK;
}

// ---- The guard by itself --------------------------------------------------------------------------------------------

static sig_guard_call guard_call(char **field) {
    return (sig_guard_call){.struct_size = sizeof(sig_guard_call), .response = sig_cstr(field[1]),
        .id = sig_cstr(field[2]), .tool = sig_cstr(field[3]), .args = sig_cstr(field[4])};
}

static sig_status check(sig_guard_call call) {
    sig_text *refusal;
    sig_ruling ruling = LIBSIG_INIT(sig_ruling);
    TRY(sig_guard_check(guard, &call, &refusal, &ruling, NULL));
    printf("check %s", VERDICTS[ruling.verdict]);
    if (refusal) printf(" %.*s %" PRIu32 " %d", S(ruling.rule), ruling.count, ruling.message_for_user.len > 0);
    puts("");
    sig_text_free(refusal);
    return LIBSIG_OK;
}

static sig_status observe(sig_guard_call call) {
    sig_text *notice;
    TRY(sig_guard_observe(guard, &call, &reply_of(call.tool)->result, &notice, NULL));
    printf("notice %d\n", notice != NULL);
    sig_text_free(notice);
    return LIBSIG_OK;
}

static sig_status reload_guard(void) {
    sig_text *snapshot;
    TRY(sig_guard_snapshot(guard, &snapshot, NULL));
    sig_guard_free(guard);
    guard = NULL;
    sig_status status = sig_guard_restore(sig_text_str(snapshot), &guard, NULL);
    sig_text_free(snapshot);
    return status;
}

// ---- Signatures and provider formats --------------------------------------------------------------------------------

static sig_status signature(sig_str tool, sig_str args) {
    uint64_t hash;
    sig_text *canonical;
    TRY(sig_signature(tool, args, &hash, NULL));
    TRY(sig_canonical(args, &canonical, NULL));
    printf("signature %016" PRIx64, hash);
    return print_text("", canonical);
}

static sig_status parse(sig_format format, sig_str json) {
    sig_list *old = parsed;
    const sig_call *found;
    TRY(sig_format_parse_calls(format, json, &parsed, NULL));
    sig_list_free(old);
    TRY(sig_list_calls(parsed, &found, NULL));
    for (size_t i = 0; i < sig_list_count(parsed); i++) {
        calls[next_slot(&call_count)] = found[i];
        printf("call %.*s %.*s %.*s\n", S(found[i].id), S(found[i].tool), S(found[i].args));
    }
    return LIBSIG_OK;
}

static sig_status print_omitted(const sig_list *list, size_t index) {
    sig_omitted omitted = LIBSIG_INIT(sig_omitted);
    TRY(sig_list_omitted(list, index, &omitted, NULL));
    printf("omitted %.*s\n", S(omitted.tool));
    return LIBSIG_OK;
}

// ---- The script -----------------------------------------------------------------------------------------------------

static sig_status play(char **field) {
    sig_str first = sig_cstr(field[1]), second = sig_cstr(field[2]), third = sig_cstr(field[3]);
    sig_list *list;
    sig_text *text;
    if (IS("signature")) return signature(first, second);
    if (IS("tool")) return register_tool();
    if (IS("source")) return register_source(field[1]);
    if (IS("unregister")) return sig_registry_unregister(registry, first, NULL);
    if (IS("view")) return take_view(field[1], second);
    if (IS("parse")) return parse(constant(FORMATS, field[1]), second);
    if (IS("user")) return sig_context_note_user_message(context, NULL);
    if (IS("history")) return history(number(field[1]));
    if (IS("recent")) return recent(number(field[1]));
    if (IS("redundant")) return redundant(sig_call_of(NULL, field[1], field[2]));
    if (IS("reload")) return reload();
    if (IS("set_guard_options")) return set_guard_options(field);
    if (IS("check")) return check(guard_call(field));
    if (IS("observe")) return observe(guard_call(field));
    if (IS("guard_user")) return sig_guard_note_user_message(guard, NULL);
    if (IS("guard_compaction")) return sig_guard_note_compaction(guard, NULL);
    if (IS("guard_reload")) return reload_guard();
    if (IS("statistics")) {
        TRY(sig_context_effectiveness_table(context, &list, NULL));
        return print_list(list, 0, print_row);
    }
    if (IS("guard_options")) {
        TRY(sig_context_guard_options(context, &list, NULL));
        return print_list(list, 0, print_guard_options);
    }
    if (IS("patterns")) {
        TRY(sig_context_patterns(context, &list, NULL));
        return print_list(list, 0, print_pattern);
    }
    if (IS("fallback")) {
        TRY(sig_context_suggest_fallback(context, first, view, &text, NULL));
        return print_text("fallback", text);
    }
    if (IS("tools")) {
        TRY(sig_format_render_tools(constant(FORMATS, field[1]), view, NULL, &text, &list, NULL));
        print_text("tools", text);
        return print_list(list, 0, print_omitted);
    }
    if (IS("results")) {
        TRY(sig_format_render_results(constant(FORMATS, field[1]), last_round, &text, NULL));
        return print_text("results", text);
    }
    if (IS("say")) printf("== %s\n", field[1]);
    else if (IS("declare")) declare(field);
    else if (IS("timeout")) declarations[declaration_count - 1].timeout_us = hours_as_us(field[1]);
    else if (IS("reply")) reply_of(first)->result = sig_result_of(constant(RESULTS, field[2]), third);
    else if (IS("rate")) rate(field);
    else return play_round(field);
    return LIBSIG_OK;
}

// Cuts the next field off the line, in place. Past the end, fields are empty.
static char *next_field(char **line) {
    char *start = *line + strspn(*line, " "), *end = start + strcspn(start, "|");
    *line = *end ? end + 1 : end;
    while (end > start && end[-1] == ' ') end--;
    *end = '\0';
    return start;
}

int main(int argc, char **argv) {
    static char script[MAX_SCRIPT_BYTES];
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file) die("usage", "player FILE");
    if (fread(script, 1, sizeof script, file) == sizeof script) die("too long", argv[1]);
    fclose(file);
    if (sig_registry_new(NULL, &registry, NULL) || sig_context_new(NULL, &context, NULL)) die("cannot start", argv[1]);
    if (sig_guard_new(NULL, &guard, NULL)) die("cannot start", argv[1]);

    for (char *line = strtok(script, "\n"); line; line = strtok(NULL, "\n")) {
        if (line[0] == '#') continue;
        char *field[MAX_FIELDS];
        for (size_t i = 0; i < MAX_FIELDS; i++) field[i] = next_field(&line);
        sig_status status = play(field);
        if (status != LIBSIG_OK) printf("failed %s\n", STATUSES[status]);
    }

    sig_list_free(parsed);
    sig_round_free(last_round);
    sig_guard_free(guard);
    sig_context_free(context);
    sig_view_free(view);
    sig_registry_free(registry);
    return 0;
}
