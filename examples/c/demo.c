// An agent loop in C. The model is a script, and its tools work on real files in a temporary folder.
//
// main() and take_turn() are what every host does. The tools above them are what a host brings.

#include <dirent.h>
#include <errno.h>
#include <sig_inline.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { MAX_NAME = 64, MAX_TEXT = 1024, MAX_TURNS = 20 };

// Ends the program if a libsig call fails. The call passes `&error` as its last argument.
#define CHECK(call)                                                    \
    do {                                                               \
        sig_error *error = NULL;                                       \
        if ((call) != LIBSIG_OK) die(#call, sig_error_message(error)); \
    } while (0)

static void die(const char *what, const char *why) {
    fprintf(stderr, "demo: %s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

// ---- The tools ------------------------------------------------------------------------------------------------------

// A tool that fails is no error for the host: the model is told, and tries something else.
static void fail(const sig_job *job, const char *why) { sig_job_answer(job, LIBSIG_RESULT_ERROR, sig_cstr(why), NULL); }

static void succeed(const sig_job *job, sig_str text) { sig_job_answer(job, LIBSIG_RESULT_OK, text, NULL); }

typedef struct {
    char name[MAX_NAME];
    char text[MAX_TEXT];
} arguments;

// Reads {"name": ..., "text": ...} and says how many it found. A real host uses its JSON library here; to need none,
// this scans the canonical text, which has one spelling. A name has no slash, so the tools stay in their folder.
static int read_arguments(const sig_job *job, arguments *out) {
    sig_text *canonical;
    if (sig_canonical(sig_job_invocation(job)->args, &canonical, NULL) != LIBSIG_OK) return 0;
    const char *format = "{\"name\":\"%63[^\"\\/]\",\"text\":\"%1023[^\"\\]";
    int found = sscanf(sig_text_str(canonical).ptr, format, out->name, out->text);
    sig_text_free(canonical);
    return found;
}

// A single tool is one function, which answers one job.
static void read_file(void *user, const sig_job *job) {
    (void)user;
    arguments args;
    FILE *file;
    if (read_arguments(job, &args) < 1) {
        fail(job, "Give the file's name.");
    } else if (!(file = fopen(args.name, "r"))) {
        fail(job, strerror(errno));
    } else {
        succeed(job, sig_bytes(args.text, fread(args.text, 1, sizeof args.text, file)));
        fclose(file);
    }
}

static bool save(const char *name, const char *text) {
    FILE *file = fopen(name, "w");
    bool written = file && fputs(text, file) != EOF;
    return file && fclose(file) == 0 && written;
}

static void write_file(const sig_job *job) {
    arguments args;
    if (read_arguments(job, &args) < 2) fail(job, "Give the file's name and its text.");
    else if (!save(args.name, args.text)) fail(job, strerror(errno));
    else succeed(job, sig_cstr("Saved."));
}

static void delete_file(const sig_job *job) {
    arguments args;
    if (read_arguments(job, &args) < 1) fail(job, "Give the file's name.");
    else if (unlink(args.name) != 0) fail(job, strerror(errno));
    else succeed(job, sig_cstr("Deleted."));
}

// A source serves many tools, as an MCP server does, and takes their calls in batches.
static void edit_files(void *user, const sig_job *const *jobs, size_t count) {
    (void)user;
    for (size_t i = 0; i < count; i++) {
        if (sig_str_equals(sig_job_invocation(jobs[i])->tool, sig_cstr("write_file"))) write_file(jobs[i]);
        else delete_file(jobs[i]);
    }
}

// A tool's effect says which calls may share a result, and its access says who may see it.
static sig_declaration declare(const char *name, const char *description, sig_effect effect, sig_access access) {
    sig_declaration tool = LIBSIG_INIT(sig_declaration);
    tool.name = sig_cstr(name);
    tool.description = sig_cstr(description);
    tool.effect = effect;
    tool.access = access;
    return tool;
}

static void register_tools(sig_registry *registry) {
    sig_declaration reader = declare("read_file", "Reads a file.", LIBSIG_EFFECT_READ, LIBSIG_ACCESS_READ);
    CHECK(sig_registry_register_function(registry, &reader, read_file, NULL, &error));

    sig_declaration editors[] = {
        declare("write_file", "Writes a text to a file.", LIBSIG_EFFECT_WRITE, LIBSIG_ACCESS_WRITE),
        declare("delete_file", "Deletes a file.", LIBSIG_EFFECT_WRITE, LIBSIG_ACCESS_ADMIN),
    };
    sig_source_vtable vtable = LIBSIG_INIT(sig_source_vtable);
    vtable.invoke_batch = edit_files;
    sig_source source = LIBSIG_INIT(sig_source);
    source.name = sig_cstr("editor");
    source.declarations = editors;
    source.declaration_count = COUNT(editors);
    source.vtable = &vtable;
    CHECK(sig_registry_register_source(registry, &source, &error));
}

// ---- The model ------------------------------------------------------------------------------------------------------

typedef struct {
    const char *story;
    size_t count;
    sig_call calls[2];
} response;

// A real host sends the conversation to a provider here, and reads the reply with sig_format_parse_calls.
static response ask_model(int turn) {
    switch (turn) {
    case 1:
        return (response){"The model asks for one file twice, in two spellings.", 2, {
            sig_call_of("a", "read_file", "{\"name\":\"todo.txt\"}"),
            sig_call_of("b", "read_file", "{ \"name\": \"todo\\u002etxt\" }")}};
    case 2:
        return (response){"It writes a file, and tries a tool that is hidden from it.", 2, {
            sig_call_of("c", "write_file", "{\"name\":\"plan.txt\",\"text\":\"Find the key.\"}"),
            sig_call_of("d", "delete_file", "{\"name\":\"todo.txt\"}")}};
    case 3:
        return (response){"It reads its file back, and looks for one that is not there.", 2, {
            sig_call_of("e", "read_file", "{\"name\":\"plan.txt\"}"),
            sig_call_of("f", "read_file", "{\"name\":\"key.txt\"}")}};
    default:
        return (response){"It is stuck, and tries again.", 1, {
            sig_call_of("g", "read_file", "{\"name\":\"key.txt\"}")}};
    }
}

// ---- The host -------------------------------------------------------------------------------------------------------

static const char *label(const sig_result *result) {
    if (result->from_cache) return "shared";
    if (result->status == LIBSIG_RESULT_REFUSED) return "refused";
    return result->status == LIBSIG_RESULT_OK ? "ran" : "failed";
}

// Runs the calls of one response. Whatever they are and whatever the tools do, each gets exactly one result.
static sig_verdict take_turn(sig_context *context, const sig_view *view, const sig_call *calls, size_t count) {
    sig_round *round;
    CHECK(sig_context_dispatch(context, view, calls, count, NULL, &round, &error));

    // A real host appends the results, and then the notice, to the conversation: see sig_format_render_results.
    for (size_t i = 0; i < count; i++) {
        sig_result result = LIBSIG_INIT(sig_result);
        CHECK(sig_round_result(round, i, &result, &error));
        printf("  %.*s %.*s\n", LIBSIG_PRINTF_ARGS(calls[i].tool), LIBSIG_PRINTF_ARGS(calls[i].args));
        printf("    %-8s %.*s\n", label(&result), LIBSIG_PRINTF_ARGS(result.text));
    }
    sig_verdict verdict = sig_round_verdict(round);
    sig_str notice = sig_round_notice(round);
    if (verdict == LIBSIG_VERDICT_WARN) printf("  The guard warns: %.*s\n", LIBSIG_PRINTF_ARGS(notice));
    if (verdict == LIBSIG_VERDICT_BLOCK) puts("  The guard blocks the call: the tool did not run.");
    if (verdict == LIBSIG_VERDICT_STOP) puts("  The guard stops the run.");

    sig_round_free(round);
    return verdict;
}

static void print_tools(const sig_view *view) {
    printf("The agent may use:");
    for (size_t i = 0; i < sig_view_count(view); i++) {
        sig_declaration tool = LIBSIG_INIT(sig_declaration);
        CHECK(sig_view_declaration(view, i, &tool, &error));
        printf(" %.*s", LIBSIG_PRINTF_ARGS(tool.name));
    }
    puts("");
}

static void remove_folder(const char *path) {
    DIR *folder = opendir(path);
    if (!folder) die(path, strerror(errno));
    for (struct dirent *entry; (entry = readdir(folder));) unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    if (rmdir(path) != 0) die(path, strerror(errno));
}

int main(void) {
    char folder[] = "/tmp/libsig-demo-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0 || !save("todo.txt", "Open the door.")) die(folder, strerror(errno));

    // The registry holds every tool, a view holds those of one agent, and a context remembers one conversation.
    sig_registry *registry;
    sig_view *view;
    sig_context *context;
    sig_filter filter = LIBSIG_INIT(sig_filter);
    filter.mode = LIBSIG_MODE_FULL;  // It may read and write, but is no admin.
    CHECK(sig_registry_new(NULL, &registry, &error));
    register_tools(registry);
    CHECK(sig_registry_view(registry, &filter, &view, &error));
    CHECK(sig_context_new(NULL, &context, &error));
    print_tools(view);

    sig_verdict verdict = LIBSIG_VERDICT_PROCEED;
    for (int turn = 1; turn <= MAX_TURNS && verdict != LIBSIG_VERDICT_STOP; turn++) {
        response reply = ask_model(turn);
        printf("\nTurn %d. %s\n", turn, reply.story);
        verdict = take_turn(context, view, reply.calls, reply.count);
    }

    sig_context_free(context);
    sig_view_free(view);
    sig_registry_free(registry);
    remove_folder(folder);
    return EXIT_SUCCESS;
}
