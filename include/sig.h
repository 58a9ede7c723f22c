// libsig: the tool layer of an LLM agent. This header is generated from src/ffi, and is the C reference.
//
// Hand libsig your tools, and the calls of one model response: a round. It decides which calls run, answers every call
// exactly once, remembers what happened, and says when the agent is going in circles.
//
//     sig_registry_register(registry, &read_file, NULL);
//     sig_registry_view(registry, &filter, &view, NULL);
//     sig_context_new(NULL, &context, NULL);
//
//     sig_context_dispatch(context, view, calls, count, NULL, &round, NULL);
//     for (size_t i = 0; i < count; i++) {
//         sig_result result = {.struct_size = sizeof result};
//         sig_round_result(round, i, &result, NULL);  // send it to the model
//     }
//     if (sig_round_verdict(round) == LIBSIG_VERDICT_STOP) { /* end the run */ }
//     sig_round_free(round);
//
// These rules hold everywhere.
//
// Errors   A function that returns sig_status takes a last argument `error`, which may be NULL. On a failure, *error is
//          set to a sig_error that you free, and no other output is written. A NULL that is not said to be allowed, an
//          index out of range and an unknown constant are errors. A function without a status gives zero for NULL.
// Handles  Free each handle once, with its own sig_*_free, in any order: each keeps alive what it needs. Freeing NULL
//          does nothing. Until then, any number of threads may use a handle at once. No lock is held during a callback.
// Memory   Inputs are borrowed for the call, and copied if they are kept. A borrowed output says what it lives as long
//          as, and never changes.
// Structs  Set `struct_size` to the struct's sizeof, also in an `out` struct and in every item of an array. Zero is the
//          default of every other field. A later release may append fields, and serves programs built before them.
//          An optional field `x` with a flag `has_x` is present if the flag is set or `x` is not zero: you need the
//          flag only to mean zero. In what the library gives you, the flag is always right.
//
// The library does no I/O, logs nothing, has no global state, and starts no thread unless `max_parallel` or a timeout
// asks for it.

#ifndef LIBSIG_H
#define LIBSIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LIBSIG_VERSION "0.1.1"
#define LIBSIG_VERSION_MAJOR 0
#define LIBSIG_VERSION_MINOR 1
#define LIBSIG_VERSION_PATCH 1

#ifdef __cplusplus
extern "C" {
#endif

// ---- Strings and versions -------------------------------------------------------------------------------------------

// Borrowed bytes, with no NUL at the end. {NULL, 0} is empty. Names and other text are UTF-8; a call's arguments and
// a result's content may be any bytes.
typedef struct sig_str {
    const char *ptr;
    size_t len;
} sig_str;

// Turns a threshold off.
#define LIBSIG_OFF 4294967295

// Rises with each release that adds to this header.
#define LIBSIG_ABI_VERSION 2

// The library's LIBSIG_ABI_VERSION. It serves any program built with a header whose version is not higher.
uint32_t sig_abi_version(void);

// The library's LIBSIG_VERSION, such as "1.2.3". It lives for good.
const char *sig_version(void);

// ---- Errors ---------------------------------------------------------------------------------------------------------

// What a function that can fail returns. A later release may add statuses.
typedef int32_t sig_status;
#define LIBSIG_OK 0
// A NULL, an index out of range, an unknown constant, or a value that makes no sense.
#define LIBSIG_ERROR_INVALID_ARGUMENT 1
// Text that had to be JSON and is not.
#define LIBSIG_ERROR_INVALID_JSON 2
// Input past a limit; docs/limits.md lists them.
#define LIBSIG_ERROR_LIMIT 3
// The name is already registered.
#define LIBSIG_ERROR_DUPLICATE 4
// Nothing has that name.
#define LIBSIG_ERROR_NOT_FOUND 5
// The tool belongs to a source, and goes only with it.
#define LIBSIG_ERROR_OWNED_BY_SOURCE 6
// A round is still open, it is being run already, or the call is held.
#define LIBSIG_ERROR_BUSY 7
// It is too late for that: the call has its result, is not to run, or is not held.
#define LIBSIG_ERROR_ANSWERED 8
// JSON that is not the provider message, tool list or snapshot it was said to be.
#define LIBSIG_ERROR_FORMAT 9
// This build or release cannot do that: a feature is off, or a snapshot or struct is newer.
#define LIBSIG_ERROR_UNSUPPORTED 10
// A defect in libsig. The handle can still be used and freed.
#define LIBSIG_ERROR_INTERNAL 11

// The details of a failure. It never changes.
typedef struct sig_error sig_error;

// The cause, for a person, with a NUL at the end. It lives as long as the error. NULL gives "".
const char *sig_error_message(const sig_error *error);

// The byte offset of an error in a call's JSON, or -1.
int64_t sig_error_offset(const sig_error *error);

// The position of the call at fault in an array of calls, or -1.
int64_t sig_error_index(const sig_error *error);

void sig_error_free(sig_error *error);

// ---- Calls ----------------------------------------------------------------------------------------------------------

// What running a tool does to the world. It decides which calls may share a wave or a result.
typedef int32_t sig_effect;
// Not declared, so it is taken to change things.
#define LIBSIG_EFFECT_UNKNOWN 0
// Changes nothing.
#define LIBSIG_EFFECT_READ 1
// Changes what reads see.
#define LIBSIG_EFFECT_WRITE 2
// Sends, pays or spawns: repeating it repeats the act.
#define LIBSIG_EFFECT_EXTERNAL 3
// Changes nothing, and is meant to be repeated.
#define LIBSIG_EFFECT_POLL 4

// One tool call from a model's response. It travels in arrays, and never changes.
typedef struct sig_call {
    // The provider's id. It may be empty or repeated: position identifies a call.
    //
    // A few parsed calls have an envelope: what libsig must remember in order to answer them, such as a field to echo.
    // It follows the id here, after the two bytes 0x00 and 0xFF. Keep all of it with the call, and use sig_call_id for
    // the id alone.
    sig_str id;
    sig_str tool;
    // The argument text, as the model sent it.
    sig_str args;
    // Optional: overrides the tool's effect, as for a shell command known only to read.
    sig_effect effect;
    bool has_effect;
    // The provider sent it as a free-text ("custom") call, and wants a result of that kind.
    bool custom;
} sig_call;

// The provider's id, without any envelope. It lives as long as the call's `id`.
sig_str sig_call_id(const sig_call *call);

// ---- Results --------------------------------------------------------------------------------------------------------

// How a call ended.
typedef int32_t sig_result_status;
#define LIBSIG_RESULT_OK 0
// It ran and failed.
#define LIBSIG_RESULT_ERROR 1
// It failed in a way that may pass, such as a rate limit.
#define LIBSIG_RESULT_TRANSIENT_ERROR 2
// It was given up, and changed nothing.
#define LIBSIG_RESULT_CANCELLED 3
// It started and never answered, so it may have taken effect.
#define LIBSIG_RESULT_OUTCOME_UNKNOWN 4
// It was not allowed to run.
#define LIBSIG_RESULT_REFUSED 5

// How much of what was asked for a result holds.
typedef int32_t sig_completeness;
#define LIBSIG_COMPLETENESS_UNSTATED 0
#define LIBSIG_COMPLETENESS_COMPLETE 1
#define LIBSIG_COMPLETENESS_PARTIAL 2
#define LIBSIG_COMPLETENESS_TRUNCATED 3
#define LIBSIG_COMPLETENESS_EMPTY 4

// What a tool says about the worth of its own result. Every field is optional, and scores run from 0 to 1.
//
// The result's quality is 0.4 * confidence + 0.4 * relevance - 0.2 * false_positive, held to 0..1. Beside a given
// score, a missing confidence or relevance is 0.5 and a missing false_positive is 0.
typedef struct sig_metadata {
    size_t struct_size;
    double confidence;
    double relevance;
    // How likely the result is to be a false positive.
    double false_positive;
    // How many items were found.
    uint64_t result_count;
    bool has_confidence;
    bool has_relevance;
    bool has_false_positive;
    bool has_result_count;
    sig_completeness completeness;
    // A label for the conclusion, so that tools that agree can be noticed.
    sig_str finding;
} sig_metadata;

// One piece of a result. It travels in arrays, and never changes.
typedef struct sig_part {
    sig_str data;
    // Such as "image/png". Empty is "text/plain".
    sig_str media_type;
} sig_part;

// The result of one call.
typedef struct sig_result {
    size_t struct_size;
    sig_result_status status;
    // The tool did not run: the result came from a cache, or from an equal call of the round.
    bool from_cache;
    bool has_duration_us;
    // Going in, the one text part of a result that has no `parts`. Coming out, all text parts, a line apart.
    // To change a result that came out, set one of the two and clear the other: it is an error if they disagree,
    // unless `text_hash` tells which was edited.
    sig_str text;
    // The content. Coming out, there is always at least one part.
    const sig_part *parts;
    size_t part_count;
    // Optional: the tool's own rating.
    const sig_metadata *metadata;
    // Optional: a digest of outside state, such as a page. When it moves, a constant result is still progress.
    sig_str state;
    // Optional: how long the call took, in microseconds. A round measures it when it is not given.
    uint64_t duration_us;
    // Optional: a hash of the text, in a result that is parsed or given to a rewriter. Leave it as it is: if you edit
    // either `text` or `parts`, it tells which, and the edit wins. An edited text replaces all text parts.
    uint64_t text_hash;
} sig_result;

// ---- Invocations ----------------------------------------------------------------------------------------------------

// The id of an invocation: a version 4 UUID. All zeros means none.
typedef struct sig_invocation_id {
    uint8_t bytes[16];
} sig_invocation_id;

// The bytes that sig_invocation_id_format writes: 36 characters and a NUL.
#define LIBSIG_INVOCATION_ID_TEXT_SIZE 37

// Prints an id into `out`, which has LIBSIG_INVOCATION_ID_TEXT_SIZE bytes. The first 8 characters are its short form.
sig_status sig_invocation_id_format(const sig_invocation_id *id, char *out, sig_error **error);

// Reads back what sig_invocation_id_format printed.
sig_status sig_invocation_id_parse(sig_str text, sig_invocation_id *out, sig_error **error);

// One attempt at one call. Its id follows the call through the plan, the tool, the result and the history.
// It is plain data: set any field to rebuild a stored one.
typedef struct sig_invocation {
    size_t struct_size;
    sig_invocation_id id;
    // The invocation that made this one as a child call, if any.
    sig_invocation_id parent;
    // The attempt before this one, if any.
    sig_invocation_id retry_of;
    sig_str tool;
    sig_str args;
    sig_str session_id;
    // Counts from 1, so a retry has 2 or more. 0 means 1.
    uint32_t attempt;
    bool has_created_ms;
    // When it was made, in milliseconds since the Unix epoch. The default is now.
    uint64_t created_ms;
} sig_invocation;

// Fills in the fields that are at their default: a new id, attempt 1, and the time now.
sig_status sig_invocation_init(sig_invocation *invocation, sig_error **error);

// The next attempt at the same call: a new id, attempt + 1, and retry_of. `out` borrows the strings of `invocation`.
sig_status sig_invocation_retry(const sig_invocation *invocation,
                                sig_invocation *out,
                                sig_error **error);

// A call that `invocation` makes: a new id, attempt 1, the same session, and its parent's id. `out` borrows the
// strings that it was given.
sig_status sig_invocation_child(const sig_invocation *invocation,
                                sig_str tool,
                                sig_str args,
                                sig_invocation *out,
                                sig_error **error);

// The microseconds since it was made, or 0 if that lies ahead.
sig_status sig_invocation_elapsed(const sig_invocation *invocation, uint64_t *out_us, sig_error **error);

// ---- Texts and lists ------------------------------------------------------------------------------------------------

// A UTF-8 string that the caller owns. It never changes.
typedef struct sig_text sig_text;

// The string, which lives as long as the text. A NUL follows it, so `ptr` is also a C string.
sig_str sig_text_str(const sig_text *text);

void sig_text_free(sig_text *text);

// A list that the caller owns. It never changes, and all that is read from it lives as long as it does.
// The function that makes a list names the sig_list_* function that reads it; any other is an error.
typedef struct sig_list sig_list;

size_t sig_list_count(const sig_list *list);

// Reads a list of names.
sig_status sig_list_name(const sig_list *list, size_t index, sig_str *out, sig_error **error);

void sig_list_free(sig_list *list);

// ---- Signatures -----------------------------------------------------------------------------------------------------

// The signature of a call, in format 1: the same on every platform and in every release, however the JSON is spelled.
// It is no security hash: collisions can be made, so libsig never takes two calls for equal on their signature alone.
sig_status sig_signature(sig_str tool, sig_str args, uint64_t *out, sig_error **error);

// Writes `count` signatures to `out`, in call order. An error names the index of the call at fault.
sig_status sig_signatures(const sig_call *calls, size_t count, uint64_t *out, sig_error **error);

// The canonical text of JSON arguments, which is what a signature hashes.
sig_status sig_canonical(sig_str args, sig_text **out, sig_error **error);

// Whether two argument texts have the same canonical form. Text that is not JSON compares as raw bytes.
sig_status sig_equivalent(sig_str a, sig_str b, bool *out, sig_error **error);

// Writes `count` indexes to `out`: for each call, that of the first with the same tool and equivalent arguments.
// The unique calls are those with out[i] == i.
sig_status sig_dedup(const sig_call *calls, size_t count, size_t *out, sig_error **error);

// The distinct tools with one call made at least `threshold` times (0 means 3), in the order they got there.
// Read the list with sig_list_name. To catch a looping agent, use the guard: repeating a call is often right.
sig_status sig_detect_loops(const sig_call *calls,
                            size_t count,
                            size_t threshold,
                            sig_list **out,
                            sig_error **error);

// How much of their arguments' content two calls share, from 0 to 1. It is 1 only for equal calls, and 0 for calls to
// different tools.
sig_status sig_similarity(const sig_call *a, const sig_call *b, double *out, sig_error **error);

// ---- Cancelling -----------------------------------------------------------------------------------------------------

// A switch that any thread can trip to cancel the rounds that were given it. It cannot be reset.
typedef struct sig_cancel sig_cancel;

sig_status sig_cancel_new(sig_cancel **out, sig_error **error);

// Stops further calls from starting. Calls that are running go on, and may ask sig_job_is_cancelled.
sig_status sig_cancel_trip(const sig_cancel *cancel, sig_error **error);

bool sig_cancel_is_tripped(const sig_cancel *cancel);

void sig_cancel_free(sig_cancel *cancel);

// ---- Tools and sources ----------------------------------------------------------------------------------------------

// The permission that a tool needs. A view's sig_mode grants it.
typedef int32_t sig_access;
#define LIBSIG_ACCESS_OPEN 0
#define LIBSIG_ACCESS_READ 1
#define LIBSIG_ACCESS_WRITE 2
#define LIBSIG_ACCESS_ADMIN 3

// A tool as the model sees it, and what libsig needs to know to plan its calls.
typedef struct sig_declaration {
    size_t struct_size;
    // Unique within a registry.
    sig_str name;
    sig_str description;
    // The JSON Schema of its arguments, kept byte for byte. Empty means any object.
    sig_str schema;
    sig_effect effect;
    sig_access access;
    // Running it twice equals running it once.
    bool idempotent;
    // Its input is text, not JSON.
    bool freeform;
    // JSON pointers, such as "/reason", that the guard leaves out when it compares calls.
    const sig_str *ignored_arguments;
    size_t ignored_argument_count;
    // Other names that it is known by, such as its MCP server's. A filter that denies one of them denies the tool.
    // They cannot be called, and allow nothing.
    const sig_str *aliases;
    size_t alias_count;
    // Optional: the microseconds that a call has, in place of its round's `timeout_us`.
    uint64_t timeout_us;
    // Optional: more fields for its entry in a provider's tool list, as JSON with a key for each format that has any:
    // {"anthropic": {"defer_loading": true}, "openai_responses": {"strict": true}}.
    sig_str provider_fields;
} sig_declaration;

// A started call, and the sink for its result. It belongs to the library, and is valid on any thread until the
// callback that got it returns. The section on jobs has its functions.
typedef struct sig_job sig_job;

// A tool's code. A callback may call back into the library, and must not throw or longjmp.
typedef struct sig_tool_vtable {
    size_t struct_size;
    // Runs one call and completes its job. It may run on several threads at once, and within itself.
    // It may be NULL for a host that runs its tools itself; dispatch then refuses their calls.
    void (*invoke)(void *user, const sig_job *job);
    // Optional. It runs exactly once, after the registry and the last view or round that uses the tool have let go,
    // on whichever thread lets go last.
    void (*deinit)(void *user);
} sig_tool_vtable;

// A single tool.
typedef struct sig_tool {
    size_t struct_size;
    const sig_declaration *declaration;
    // Passed to the callbacks.
    void *user;
    // NULL is a vtable without callbacks.
    const sig_tool_vtable *vtable;
} sig_tool;

// A source's code. The rules of sig_tool_vtable hold here too.
typedef struct sig_source_vtable {
    size_t struct_size;
    // Completes each job, in order if sig_job_is_ordered, or fails the batch. It gets all the source's calls of a
    // wave, or its consecutive barrier calls. It may run on several threads at once, and within itself, so a
    // single-threaded runtime must serialise itself.
    void (*invoke_batch)(void *user, const sig_job *const *jobs, size_t count);
    // Runs exactly once for the whole source, on whichever thread lets go last.
    void (*deinit)(void *user);
} sig_source_vtable;

// Many tools that take their calls in batches, such as those of an MCP server or a script runtime.
typedef struct sig_source {
    size_t struct_size;
    // Unique among a registry's sources.
    sig_str name;
    const sig_declaration *declarations;
    size_t declaration_count;
    // Passed to the callbacks.
    void *user;
    // NULL is a vtable without callbacks.
    const sig_source_vtable *vtable;
} sig_source;

// Who serves a tool.
typedef struct sig_handler {
    size_t struct_size;
    // The name of the tool's source, or empty for a single tool.
    sig_str source;
    // The pointer that the tool or source was registered with.
    void *user;
} sig_handler;

// ---- Views ----------------------------------------------------------------------------------------------------------

// Which tools a view grants, by their sig_access:
//
// | mode      | open | read | write | admin       |
// |-----------|------|------|-------|-------------|
// | NONE      | yes  | no   | no    | no          |
// | READ_ONLY | yes  | yes  | no    | if is_admin |
// | FULL      | yes  | yes  | yes   | if is_admin |
typedef int32_t sig_mode;
#define LIBSIG_MODE_NONE 0
#define LIBSIG_MODE_READ_ONLY 1
#define LIBSIG_MODE_FULL 2

// A request for a view. The whole of it is the key of the registry's cache.
typedef struct sig_filter {
    size_t struct_size;
    // Who is asking, so that one agent's cached views can be cleared.
    sig_str agent_id;
    // Optional: which of the agent's bindings (channels, accounts) is asking. None is a key apart from 0.
    uint32_t binding;
    bool has_binding;
    bool is_admin;
    sig_mode mode;
    // Name patterns, in which `*` matches any run of characters, case-sensitively. None allows everything.
    const sig_str *allow;
    size_t allow_count;
    // Name patterns that are never allowed. They are also matched against a tool's aliases.
    const sig_str *deny;
    size_t deny_count;
    // The declared effects that are permitted. None permits all.
    const sig_effect *effects;
    size_t effect_count;
} sig_filter;

// The tools that one agent may see and call, sorted by name. A view never changes and keeps its tools alive, whatever
// happens to the registry. All that is read from it lives as long as it does. Equal requests get the same pointer,
// which is freed once for each request.
typedef struct sig_view sig_view;

size_t sig_view_count(const sig_view *view);

// The index of the tool with this name, or LIBSIG_ERROR_NOT_FOUND.
sig_status sig_view_find(const sig_view *view, sig_str name, size_t *out_index, sig_error **error);

// What the tool at `index` says about itself.
sig_status sig_view_declaration(const sig_view *view,
                                size_t index,
                                sig_declaration *out,
                                sig_error **error);

// Who serves the tool at `index`.
sig_status sig_view_handler(const sig_view *view,
                            size_t index,
                            sig_handler *out,
                            sig_error **error);

void sig_view_free(sig_view *view);

// ---- Registries -----------------------------------------------------------------------------------------------------

typedef struct sig_registry_options {
    size_t struct_size;
    // Refuse calls whose arguments break their tool's schema. In a build without the `schema` option, this is
    // LIBSIG_ERROR_UNSUPPORTED.
    bool validate_arguments;
    // How many views are cached; the least recently used goes first. The default is 1,024.
    size_t view_cache_size;
} sig_registry_options;

// The tools and sources of a host. Any change to it empties its cache of views.
typedef struct sig_registry sig_registry;

// `options` may be NULL.
sig_status sig_registry_new(const sig_registry_options *options,
                            sig_registry **out,
                            sig_error **error);

// Registers a single tool. Only on success does the registry take the user pointer, and later run deinit. A duplicate
// name is LIBSIG_ERROR_DUPLICATE, and leaves the first in place.
sig_status sig_registry_register(const sig_registry *registry,
                                 const sig_tool *tool,
                                 sig_error **error);

// Registers a source with all of its tools, or with none. It takes the user pointer only on success.
sig_status sig_registry_register_source(const sig_registry *registry,
                                        const sig_source *source,
                                        sig_error **error);

// Replaces the source of that name and its tools in one step. Views already handed out keep the old one, whose deinit
// runs when they are gone. To change only the tools, pass the same user pointer and deinit, which runs once.
sig_status sig_registry_replace_source(const sig_registry *registry,
                                       const sig_source *source,
                                       sig_error **error);

// Removes a single tool, or changes nothing: LIBSIG_ERROR_NOT_FOUND and LIBSIG_ERROR_OWNED_BY_SOURCE say why.
sig_status sig_registry_unregister(const sig_registry *registry, sig_str name, sig_error **error);

// Removes a source with all its tools.
sig_status sig_registry_unregister_source(const sig_registry *registry,
                                          sig_str name,
                                          sig_error **error);

// How many tools there are, those of sources included.
size_t sig_registry_count(const sig_registry *registry);

// A view of every tool, whatever its access. Use it to look tools up and to list them.
sig_status sig_registry_all(const sig_registry *registry, sig_view **out, sig_error **error);

// The view that `filter` admits. NULL is the default filter, which admits the open tools.
sig_status sig_registry_view(const sig_registry *registry,
                             const sig_filter *filter,
                             sig_view **out,
                             sig_error **error);

// How many views are cached.
size_t sig_registry_cached_views(const sig_registry *registry);

// Forgets every cached view. Views already handed out are not affected.
sig_status sig_registry_clear_views(const sig_registry *registry, sig_error **error);

// Forgets the cached views of one agent.
sig_status sig_registry_clear_agent_views(const sig_registry *registry,
                                          sig_str agent_id,
                                          sig_error **error);

void sig_registry_free(sig_registry *registry);

// ---- The loop guard -------------------------------------------------------------------------------------------------

// The guard's ladder. It counts rounds that showed the model nothing new; docs/guard.md has its rules.
typedef int32_t sig_verdict;
#define LIBSIG_VERDICT_PROCEED 0
// Nothing was refused. Send the round's notice to the model.
#define LIBSIG_VERDICT_WARN 1
// A call was refused.
#define LIBSIG_VERDICT_BLOCK 2
// The call was refused, as every call will be until a user message. A round is refused whole. End the run.
#define LIBSIG_VERDICT_STOP 3

// A verdict on one call, with its rule and its evidence.
typedef struct sig_ruling {
    size_t struct_size;
    // The call's index in its round. It is 0 from sig_guard_check.
    size_t call;
    sig_verdict verdict;
    // How often the evidence was seen.
    uint32_t count;
    // One of the names of sig_guard_rules.
    sig_str rule;
    // For the model: what it repeated, and what to try.
    sig_str message;
    // For a stop: what to show the user. It is empty otherwise.
    sig_str message_for_user;
} sig_ruling;

// When one rule warns and blocks: 0 is its default, and LIBSIG_OFF is never. It travels in arrays, and never changes.
typedef struct sig_thresholds {
    // One of the names of sig_guard_rules, but not ignored_blocks or max_rounds, which have options of their own.
    sig_str rule;
    uint32_t warn;
    uint32_t block;
} sig_thresholds;

typedef struct sig_guard_options {
    size_t struct_size;
    // Blocked rounds after which the run is stopped (2, or 4 once it has had much new content), or LIBSIG_OFF.
    uint32_t stop_after;
    // Rounds since the last user message after which the run is stopped. It is off by default.
    uint32_t max_rounds;
    // Never refuse a call.
    bool warn_only;
    const sig_thresholds *thresholds;
    size_t threshold_count;
    // Name patterns of tools that the guard leaves alone.
    const sig_str *exempt;
    size_t exempt_count;
    // Regular expressions for the volatile parts of results, beside those that are built in.
    const sig_str *masks;
    size_t mask_count;
} sig_guard_options;

// Reads the list of sig_context_guard_options.
sig_status sig_list_guard_options(const sig_list *list,
                                  size_t index,
                                  sig_guard_options *out,
                                  sig_error **error);

// The names of the guard's rules. A later release may add rules. Read the list with sig_list_name.
sig_status sig_guard_rules(sig_list **out, sig_error **error);

// ---- The guard by itself, one call at a time ------------------------------------------------------------------------

// The loop guard of one conversation. It needs no registry, context or round, and it is never busy.
typedef struct sig_guard sig_guard;

// A tool call, for sig_guard_check and sig_guard_observe. Give the id and the response wherever you have them.
typedef struct sig_guard_call {
    size_t struct_size;
    sig_str tool;
    // The argument text, as the model sent it. It need not be JSON.
    sig_str args;
    // Optional: the provider's id for the call. With it, a call that is checked or observed again gets the same answer
    // and counts once. Without a `response`, give only an id that is never used for a later call.
    sig_str id;
    // Optional: any key of the model response that made the call, as long as each response has its own. Calls with one
    // key are judged together, as a round. Without it, the call is a response of its own.
    sig_str response;
    sig_effect effect;
    bool has_time_ms;
    // Optional: when the call was made, in milliseconds since the Unix epoch. With it the guard reads no clock, and
    // the call takes the duration that its result gives, so that replays are exact.
    uint64_t time_ms;
    // JSON pointers, such as "/reason", to the arguments that are left out when calls are compared.
    const sig_str *ignored_arguments;
    size_t ignored_argument_count;
} sig_guard_call;

// `options` may be NULL.
sig_status sig_guard_new(const sig_guard_options *options, sig_guard **out, sig_error **error);

// Asks whether a call may run. If it may, *refusal is NULL. If not, answer the call with *refusal, and free that.
//
// `ruling` may be NULL. Its verdict is proceed, block or stop, and its strings live as long as *refusal. After a stop,
// end the run, and show the user its `message_for_user`.
sig_status sig_guard_check(const sig_guard *guard,
                           const sig_guard_call *call,
                           sig_text **refusal,
                           sig_ruling *ruling,
                           sig_error **error);

// Tells the guard what a call returned. *notice is NULL, or a text to show the model after the result, and to free.
//
// For a call that timed out, give the status LIBSIG_RESULT_OUTCOME_UNKNOWN. For one that you refused yourself, give
// LIBSIG_RESULT_REFUSED. A call that the guard refused need not be observed. The result's metadata is not used.
sig_status sig_guard_observe(const sig_guard *guard,
                             const sig_guard_call *call,
                             const sig_result *result,
                             sig_text **notice,
                             sig_error **error);

// Says that the user has spoken. The guard starts afresh, also after a stop, and forgets all ids and responses.
sig_status sig_guard_note_user_message(const sig_guard *guard, sig_error **error);

// Says that the conversation was compacted, so that reading something again counts as new once.
sig_status sig_guard_note_compaction(const sig_guard *guard, sig_error **error);

// The guard as versioned JSON, with its options. It holds no text of any call or result, and can be taken at any time.
sig_status sig_guard_snapshot(const sig_guard *guard, sig_text **out, sig_error **error);

// The guard that a snapshot saved, in any language and in this release or an earlier one. A damaged snapshot is
// LIBSIG_ERROR_FORMAT, and a newer one is LIBSIG_ERROR_UNSUPPORTED.
sig_status sig_guard_restore(sig_str snapshot, sig_guard **out, sig_error **error);

void sig_guard_free(sig_guard *guard);

// ---- Contexts -------------------------------------------------------------------------------------------------------

// The sizes and thresholds of a context's history, statistics and patterns, with their defaults. A pattern is turned
// off by setting its count of calls, steps or tools to LIBSIG_OFF.
typedef struct sig_tuning {
    size_t struct_size;
    // Records kept (100).
    uint32_t history_size;
    // Bytes of a result kept in its record (256).
    uint32_t excerpt_bytes;
    // Tools in the effectiveness table; the least recently used goes first (1,024).
    uint32_t max_tools;
    // Patterns kept; the least recently seen goes first (64).
    uint32_t max_patterns;
    // Records in which an equal call makes a new one redundant (5).
    uint32_t redundancy_window;
    // Latest uses whose tools are not suggested as a fallback (3).
    uint32_t fallback_window;
    // Records before the new one that patterns look at (10).
    uint32_t pattern_window;
    // Uses before a tool can be reliable (3).
    uint32_t reliable_uses;
    // Calls with equal arguments that make a redundant search (3).
    uint32_t search_calls;
    // Scored calls that make a low-quality loop (5).
    uint32_t low_quality_calls;
    // Successes in a row that make a sequential refinement (3).
    uint32_t refinement_steps;
    // Bytes that a string argument needs to count as taken from the last result (8).
    uint32_t refinement_bytes;
    // Different tools that make a convergent diagnosis (2).
    uint32_t convergent_tools;
    bool has_reliable_rate;
    bool has_high_quality;
    bool has_low_quality;
    bool has_refinement_gain;
    // The success rate that a reliable tool or a fallback exceeds (0.7).
    double reliable_rate;
    // The quality that a high-performing tool exceeds (0.7).
    double high_quality;
    // The mean quality that a low-quality loop stays under (0.4).
    double low_quality;
    // The rise in quality that a refinement's step exceeds (0.05).
    double refinement_gain;
} sig_tuning;

typedef struct sig_context_options {
    size_t struct_size;
    // Copied into every invocation.
    sig_str session_id;
    // What the agent is trying to do.
    sig_str task;
    // Treat tools of unknown effect as reads, when planning and for redundancy.
    bool unknown_as_read;
    // Optional.
    const sig_tuning *tuning;
    // Optional.
    const sig_guard_options *guard;
} sig_context_options;

// The memory of one conversation: its history, statistics, patterns and the guard's evidence. It has one open round at
// a time, child calls aside.
typedef struct sig_context sig_context;

// `options` may be NULL.
sig_status sig_context_new(const sig_context_options *options,
                           sig_context **out,
                           sig_error **error);

// The context as versioned JSON, with its options. It is LIBSIG_ERROR_BUSY while a round is open: then use
// sig_round_snapshot.
sig_status sig_context_snapshot(const sig_context *context, sig_text **out, sig_error **error);

// The context that a snapshot saved, in any language and in this release or an earlier one. A damaged snapshot is
// LIBSIG_ERROR_FORMAT, and a newer one is LIBSIG_ERROR_UNSUPPORTED.
sig_status sig_context_restore(sig_str snapshot, sig_context **out, sig_error **error);

// It lives as long as the context.
sig_str sig_context_session_id(const sig_context *context);

// It lives as long as the context.
sig_str sig_context_task(const sig_context *context);

// The guard's options as they are now, in a list of one. Read it with sig_list_guard_options.
sig_status sig_context_guard_options(const sig_context *context,
                                     sig_list **out,
                                     sig_error **error);

// Replaces the guard's options, from the next round on. The guard keeps what it has counted, and a stop is lifted if the
// new options would not have given it. `options` may be NULL, for the defaults. On an error nothing changes.
sig_status sig_context_set_guard_options(const sig_context *context,
                                         const sig_guard_options *options,
                                         sig_error **error);

// Says that the user has spoken. The guard starts afresh, also after a stop.
sig_status sig_context_note_user_message(const sig_context *context, sig_error **error);

// Says that the conversation was compacted, so that reading something again counts as new once.
sig_status sig_context_note_compaction(const sig_context *context, sig_error **error);

void sig_context_free(sig_context *context);

// ---- History and patterns -------------------------------------------------------------------------------------------

// One call in a context's history.
typedef struct sig_record {
    size_t struct_size;
    const sig_invocation *invocation;
    // The effect that it was planned with.
    sig_effect effect;
    sig_result_status status;
    // The tool did not run: the result came from a cache, or from an equal call of the round.
    bool from_cache;
    bool has_quality;
    // See sig_metadata. An unscored failure has 0.26, and an unscored success has none.
    double quality;
    // A hash of the result with its volatile parts masked. Masks may change between releases.
    uint64_t digest;
    // The start of the result's text.
    sig_str excerpt;
    // When it ended, in milliseconds since the Unix epoch.
    uint64_t time_ms;
    uint64_t duration_us;
    // NULL if the result had none.
    const sig_metadata *metadata;
} sig_record;

// Records a call that ran outside any round; the guard does not see it. Its time is the invocation's creation plus the
// result's duration. The invocation's defaults are those of sig_invocation_init.
sig_status sig_context_record(const sig_context *context,
                              const sig_invocation *invocation,
                              sig_effect effect,
                              const sig_result *result,
                              sig_error **error);

// The latest records, oldest first. Read the list with sig_list_record.
sig_status sig_context_history(const sig_context *context, sig_list **out, sig_error **error);

sig_status sig_list_record(const sig_list *list, size_t index, sig_record *out, sig_error **error);

// Whether an equal call succeeded within the last 5 records, with only reads and polls run since. A poll is never
// redundant.
sig_status sig_context_is_redundant(const sig_context *context,
                                    const sig_call *call,
                                    bool *out,
                                    sig_error **error);

// The tools of the last `count` records, newest first. Read the list with sig_list_name.
sig_status sig_context_recent_tools(const sig_context *context,
                                    size_t count,
                                    sig_list **out,
                                    sig_error **error);

// The `count` most recent distinct tools with a record of quality over 0.7, sorted by name. Read the list with
// sig_list_name.
sig_status sig_context_high_performing_tools(const sig_context *context,
                                             size_t count,
                                             sig_list **out,
                                             sig_error **error);

// Which pattern was seen, among a new record and the 10 before it. Only calls that ran and answered count.
typedef int32_t sig_pattern_kind;
// Three or more calls, by any tools, have equal non-empty arguments.
#define LIBSIG_PATTERN_REDUNDANT_SEARCH 0
// One tool has five or more scored calls with a mean quality under 0.4, and no unscored success.
#define LIBSIG_PATTERN_LOW_QUALITY_LOOP 1
// Three or more successes in a row each build on the last: quality rises, or a new argument comes from its result.
#define LIBSIG_PATTERN_SEQUENTIAL_REFINEMENT 2
// Different tools give the same finding, or the same substantial result.
#define LIBSIG_PATTERN_CONVERGENT_DIAGNOSIS 3

// A pattern in a context's calls. While it goes on, its entry is updated.
typedef struct sig_pattern {
    size_t struct_size;
    sig_pattern_kind kind;
    // The calls that take part: the attempts of a loop, the steps of a refinement.
    uint32_t count;
    // In call order for a refinement; otherwise distinct and sorted.
    const sig_str *tools;
    size_t tool_count;
    // The canonical arguments of a redundant search, or the finding of a diagnosis; otherwise empty.
    // Past 4,096 bytes it is cut, and ends in the length and a hash of the whole.
    sig_str subject;
} sig_pattern;

// The patterns seen so far, the most recently seen last. Read the list with sig_list_pattern.
sig_status sig_context_patterns(const sig_context *context, sig_list **out, sig_error **error);

sig_status sig_list_pattern(const sig_list *list,
                            size_t index,
                            sig_pattern *out,
                            sig_error **error);

// ---- Effectiveness --------------------------------------------------------------------------------------------------

// One tool's statistics, over the calls that ran and answered.
typedef struct sig_effectiveness {
    size_t struct_size;
    sig_str tool;
    uint64_t uses;
    uint64_t successes;
    // Successes that had a quality.
    uint64_t scored;
    uint64_t total_duration_us;
    // The mean quality of the scored successes, or 0.5 if there is none.
    double mean_quality;
    // It has 3 or more uses and a success rate over 0.7. This field and those below are derived, and ignored going in.
    bool reliable;
    uint64_t mean_duration_us;
    double success_rate;
    // 0.6 * success_rate + 0.4 * mean_quality, or 0.5 if the tool has not been used.
    double score;
} sig_effectiveness;

// One tool's statistics. An unused tool has no uses, and a score of 0.5. `out->tool` borrows `tool`.
sig_status sig_context_effectiveness(const sig_context *context,
                                     sig_str tool,
                                     sig_effectiveness *out,
                                     sig_error **error);

// Every used tool's statistics, sorted by name. Read the list with sig_list_effectiveness.
sig_status sig_context_effectiveness_table(const sig_context *context,
                                           sig_list **out,
                                           sig_error **error);

sig_status sig_list_effectiveness(const sig_list *list,
                                  size_t index,
                                  sig_effectiveness *out,
                                  sig_error **error);

// Replaces all statistics, as with those of an earlier session. On an error nothing changes.
sig_status sig_context_set_effectiveness_table(const sig_context *context,
                                               const sig_effectiveness *rows,
                                               size_t count,
                                               sig_error **error);

// The name of the best-scoring tool of `view` with a success rate over 0.7, other than `failed` and the last 3 used.
// Ties go by name. `*out` is NULL if there is none. Nothing is run.
sig_status sig_context_suggest_fallback(const sig_context *context,
                                        sig_str failed,
                                        const sig_view *view,
                                        sig_text **out,
                                        sig_error **error);

// ---- Planned calls and batches --------------------------------------------------------------------------------------

// What is to happen to a call.
typedef int32_t sig_decision;
// It runs, in its `wave`.
#define LIBSIG_DECISION_RUN 0
// It gets the result of the equal earlier call `shared_with`.
#define LIBSIG_DECISION_SHARE 1
// It does not run, for its `refusal`. Its result is `message`.
#define LIBSIG_DECISION_REFUSE 2

// Why a call is refused.
typedef int32_t sig_refusal;
#define LIBSIG_REFUSAL_NONE 0
// The view has no such tool. A hidden tool looks the same as a missing one.
#define LIBSIG_REFUSAL_UNKNOWN_TOOL 1
// The arguments were cut off, are not JSON, are past a limit, or break the tool's schema.
#define LIBSIG_REFUSAL_INVALID_ARGUMENTS 2
// The guard blocked the call or stopped the round.
#define LIBSIG_REFUSAL_LOOP 3
// The host refused it, at the gate or while it was held.
#define LIBSIG_REFUSAL_HOST 4

// A call with its place in the plan.
typedef struct sig_planned_call {
    size_t struct_size;
    // The provider's id, as it came.
    sig_str id;
    // The first attempt, with the arguments that the tool gets: for a tool that takes JSON, blank or null became {}.
    const sig_invocation *invocation;
    // The call's own effect if it has one, or else its tool's.
    sig_effect effect;
    sig_decision decision;
    sig_refusal refusal;
    // Whether it came as a free-text ("custom") call.
    bool custom;
    // Counts from 0. Neighbouring reads and polls share a wave; any other call is a barrier, with a wave to itself.
    size_t wave;
    size_t shared_with;
    sig_str message;
    // For the host: not empty when this repeats an external call of the same round, and will run all the same.
    sig_str warning;
    // It waits for sig_round_decide. `decision` is what happens if it is allowed.
    bool held;
    // The envelope that followed the id in its sig_call, or empty.
    sig_str envelope;
} sig_planned_call;

// Calls that go to one handler together. Batches with the same `wave` may run at once.
typedef struct sig_batch {
    size_t struct_size;
    // The wave of its first call.
    size_t wave;
    // Its calls may change things, so each must end before the next starts.
    bool ordered;
    // NULL in a round without a view.
    const sig_handler *handler;
    // The indexes of its calls, in order. A single tool's batch has one.
    const size_t *calls;
    size_t call_count;
    // The microseconds that its calls have: together, or each by itself if they are ordered. 0 is no limit.
    uint64_t timeout_us;
} sig_batch;

// ---- Hooks: the gate, the rewriter and the observer -----------------------------------------------------------------

// What the host wants done with a call.
typedef int32_t sig_gate_action;
// The host does not object. A call that the guard blocked stays blocked.
#define LIBSIG_GATE_ALLOW 0
// It does not run.
#define LIBSIG_GATE_REFUSE 1
// It waits for sig_round_decide, and so do the calls of later waves.
#define LIBSIG_GATE_HOLD 2
// It runs, even if the guard blocked it.
#define LIBSIG_GATE_OVERRIDE 3

// The host's answer about a call, from its gate or to sig_round_decide.
typedef struct sig_gate_answer {
    size_t struct_size;
    sig_gate_action action;
    bool has_args;
    // Why it is refused, for the model.
    sig_str reason;
    // Optional: arguments for the tool in place of the model's. They are validated too. The guard judges the model's.
    sig_str args;
} sig_gate_answer;

// Takes a gate's answer. It belongs to the library, and is valid on any thread until the callback that got it returns.
typedef struct sig_gate sig_gate;

// Answers for the call that the gate was asked about. A gate that gives no answer allows the call. If this fails, as
// it does for a NULL answer, the call is refused.
sig_status sig_gate_decide(const sig_gate *gate, const sig_gate_answer *answer, sig_error **error);

// Takes a rewriter's result. It belongs to the library, and is valid on any thread until the callback that got it
// returns.
typedef struct sig_rewrite sig_rewrite;

// Replaces the result that the rewriter was shown. Copy that struct, change its `text` or its `parts`, leave the other
// as it is, and pass it here. An emptied `text` is a change too; to keep no parts at all, empty both. A bad detail is an
// error, and is left out. If the result cannot be read, as when it is NULL, the call keeps its status and its output is
// left out.
sig_status sig_rewrite_replace(const sig_rewrite *rewrite,
                               const sig_result *result,
                               sig_error **error);

// What has happened to a call. A later release may add kinds.
typedef int32_t sig_event_kind;
// It has its place in the plan. It may be held. This comes first, and once.
#define LIBSIG_EVENT_PLANNED 0
// It will run once the observer has returned. If the observer interrupts the round, it is cancelled instead.
// A retry does not give this event again.
#define LIBSIG_EVENT_STARTED 1
// It has its result. This comes once for every call, also for one that did not run.
#define LIBSIG_EVENT_ENDED 2
// The guard ruled on it. Blocks and stops come with the plan, and warnings when the round is finished.
#define LIBSIG_EVENT_RULING 3

// What the observer hears. It lives until the callback returns.
typedef struct sig_event {
    size_t struct_size;
    sig_event_kind kind;
    // For LIBSIG_EVENT_ENDED, whether its own time or the round's ran out while it ran.
    bool timed_out;
    // The call's index in its round. For a child call, whose invocation has a parent, that is the round of children.
    size_t index;
    // The call, with the provider's id.
    const sig_planned_call *call;
    // For LIBSIG_EVENT_ENDED, the result as the model gets it. It is NULL otherwise.
    const sig_result *result;
    // For LIBSIG_EVENT_RULING, the ruling. It is NULL otherwise.
    const sig_ruling *ruling;
} sig_event;

// ---- The options of a round -----------------------------------------------------------------------------------------

// The options of one round. Its child calls inherit them, callbacks included. A time of 2^63 microseconds or more is an
// error: 0 is the way to set no limit.
//
// A callback may run on any thread that uses the round, even before the function that makes the round has returned. It
// may call back into the library, but must not run or free its round, throw or longjmp. What it is shown lives until it
// returns.
typedef struct sig_round_options {
    size_t struct_size;
    // How many batches of a wave run at once. At 0 or 1, those without a timeout run on the caller's thread.
    size_t max_parallel;
    // Optional: once this is tripped, no further call starts.
    const sig_cancel *cancel;
    bool has_time_ms;
    // Optional: the round's time, in milliseconds since the Unix epoch. With it the round measures no time, and a call
    // takes the duration that its result gives, so that replays are exact.
    uint64_t time_ms;
    // Optional: for the callbacks below, and for the round's tools, which get it from sig_job_user.
    void *user;
    // Optional: the microseconds that each call has, unless its tool declares a timeout.
    uint64_t timeout_us;
    // Optional: the microseconds that the whole round has, from when it is opened or restored.
    uint64_t total_timeout_us;
    // The microseconds that a call which was told to stop may take to give its partial output. 0 means
    // 250,000, so give 1 for none.
    uint64_t grace_us;
    // Optional: a result with more text than this is cut to its head and tail. The guard judges it whole.
    size_t max_result_bytes;
    // Optional. It is asked about each call that could run, as the call comes into the round and before it has its
    // wave, and answers with sig_gate_decide. It also sees the calls that the guard blocked. A gate that would have to
    // wait should hold the call.
    void (*gate)(void *user, const sig_planned_call *call, const sig_gate *gate);
    // Optional. It sees all that tools give before anything keeps it: results, failed attempts and errors. It may
    // replace each with sig_rewrite_replace, and may run on several threads at once.
    void (*rewriter)(void *user,
                     const sig_planned_call *call,
                     const sig_result *result,
                     const sig_rewrite *rewrite);
    // Optional. The events of one round come to it one at a time and in order, and no batch starts meanwhile.
    void (*observer)(void *user, const sig_event *event);
    // Optional. It runs once for each round that was made with these options, when that round and its children are
    // freed and their tools have returned. A tool that timed out may hold it back, and then runs it on its own thread.
    void (*deinit)(void *user);
} sig_round_options;

// ---- Rounds ---------------------------------------------------------------------------------------------------------

// The calls of one model response. Once finished, it has exactly one result for each, in call order, whatever happened.
// All that is read from it lives as long as it does.
typedef struct sig_round sig_round;

// Plans `calls`, runs them through the vtables of the view's tools and sources, and finishes the round. A bad call or
// a failing tool is no error here: it is that call's result. If this fails, nothing has run. `options` may be NULL.
// Nobody can decide on a held call here, so it is cancelled.
sig_status sig_context_dispatch(const sig_context *context,
                                const sig_view *view,
                                const sig_call *calls,
                                size_t count,
                                const sig_round_options *options,
                                sig_round **out,
                                sig_error **error);

// How many calls the round has planned.
size_t sig_round_count(const sig_round *round);

// The result of the call at `index`. It is LIBSIG_ERROR_BUSY until the round is finished.
sig_status sig_round_result(const sig_round *round,
                            size_t index,
                            sig_result *out,
                            sig_error **error);

// The attempt that gave the result at `index`: the planned one, unless the call was retried. It is LIBSIG_ERROR_BUSY
// until the round is finished.
sig_status sig_round_invocation(const sig_round *round,
                                size_t index,
                                sig_invocation *out,
                                sig_error **error);

// The guard's strongest verdict. Blocks and stops are known from the plan, and warnings once the round is finished.
sig_verdict sig_round_verdict(const sig_round *round);

// What to tell the model after the results of a finished round, or empty. It is kept apart from them, so that it is
// never taken for a file's content.
sig_str sig_round_notice(const sig_round *round);

// How many rulings a finished round has.
size_t sig_round_ruling_count(const sig_round *round);

// The rulings of a finished round, in call order.
sig_status sig_round_ruling(const sig_round *round,
                            size_t index,
                            sig_ruling *out,
                            sig_error **error);

// Freeing an open round finishes it, which may run its callbacks.
void sig_round_free(sig_round *round);

// ---- Plans: rounds that the host runs itself ------------------------------------------------------------------------

// Decides which of `calls` run, which share a result and which are refused, and opens their round. Run its batches in
// order, starting and completing each call, and then finish it. With a NULL view, every tool is taken to exist and to
// be freeform. `options` may be NULL. It is LIBSIG_ERROR_BUSY while another round of the context is open.
sig_status sig_context_plan(const sig_context *context,
                            const sig_view *view,
                            const sig_call *calls,
                            size_t count,
                            const sig_round_options *options,
                            sig_round **out,
                            sig_error **error);

// The plan for the call at `index`, as it is now. A dispatched round has one too.
sig_status sig_round_call(const sig_round *round,
                          size_t index,
                          sig_planned_call *out,
                          sig_error **error);

size_t sig_round_batch_count(const sig_round *round);

// The batches, in the order to run them.
sig_status sig_round_batch(const sig_round *round,
                           size_t index,
                           sig_batch *out,
                           sig_error **error);

// Marks a call as started. From now on, if it is left unanswered, it may have taken effect. LIBSIG_ERROR_ANSWERED says
// that the call must not run: it has its result, or the round is finished or cancelled. LIBSIG_ERROR_BUSY says that it
// is held. The order of the waves is the host's to keep, and starting twice is harmless.
// Unlike a step, this does not wait for an observer that is busy on another thread.
sig_status sig_round_start(const sig_round *round, size_t index, sig_error **error);

// Gives a call its result. Calls complete in any order, from any thread, and once: a late result is
// LIBSIG_ERROR_ANSWERED, and changes nothing. A score outside 0 to 1 is an error, but the tool has run: the call keeps
// its result, without the metadata.
//
// Any other bad detail is an error that leaves the call open for a corrected result. If none comes, the call keeps
// this one, without that detail. docs/rounds.md lists the details.
sig_status sig_round_complete(const sig_round *round,
                              size_t index,
                              const sig_result *result,
                              sig_error **error);

// Gives up on a call. Its result carries `reason`, and is LIBSIG_RESULT_CANCELLED if it never started or only reads or
// polls, or else LIBSIG_RESULT_OUTCOME_UNKNOWN.
sig_status sig_round_abandon(const sig_round *round,
                             size_t index,
                             sig_str reason,
                             sig_error **error);

// Notes that an attempt ended in `failure`, and starts the next, which is written to `out`. The history gets both, and
// the model and the guard see only the last. Once the call is cancelled, no attempt starts: `failure` becomes the
// call's result, and this is LIBSIG_ERROR_ANSWERED.
sig_status sig_round_retry(const sig_round *round,
                           size_t index,
                           const sig_result *failure,
                           sig_invocation *out,
                           sig_error **error);

// Plans calls that the unanswered call at `index` makes, under the same view and options. They are recorded with their
// parent's id when their own round finishes. The guard does not see them.
sig_status sig_round_plan_children(const sig_round *round,
                                   size_t index,
                                   const sig_call *calls,
                                   size_t count,
                                   sig_round **out,
                                   sig_error **error);

// Seals the round, abandons every call that is still open, records the round, and frees the context for the next.
// Finishing again does nothing.
sig_status sig_round_finish(const sig_round *round, sig_error **error);

// ---- Open rounds: streaming, approval and saving --------------------------------------------------------------------

// Opens a round for a response that is still arriving: add each call, and then seal the round. The plan and the results
// are those that sig_context_plan would give. `view` and `options` may be NULL, as there.
sig_status sig_context_open(const sig_context *context,
                            const sig_view *view,
                            const sig_round_options *options,
                            sig_round **out,
                            sig_error **error);

// Adds the next call of the response, which may start at once. `out_index` may be NULL. After the seal, this is
// LIBSIG_ERROR_INVALID_ARGUMENT.
//
// When one more block would stop the run, the calls are planned only at the seal, because a stop refuses a response
// whole. Until then sig_round_count is 0, and sig_round_call does not know them.
sig_status sig_round_add(const sig_round *round,
                         const sig_call *call,
                         size_t *out_index,
                         sig_error **error);

// Says that the response has ended, so that no call will be added. Sealing again does nothing.
sig_status sig_round_seal(const sig_round *round, sig_error **error);

// Runs calls through the vtables of the view's tools and sources, also those that other threads add. It returns when
// nothing more can run, and the round is sealed, interrupted or finished. `out_held_count`, which may be NULL, gets the
// number of calls that sig_round_call shows as `held`. If it is 0, finish the round. It is LIBSIG_ERROR_BUSY if the round
// is being run already.
//
// A batch with a timeout runs on a thread of its own, which is left behind if its tool does not return. Do not unload
// the library after that.
sig_status sig_round_run(const sig_round *round,
                         size_t *out_held_count,
                         sig_error **error);

// Answers for a held call. The round must then be run again, unless it is still running. If new arguments are not
// valid, this fails and the call stays held. It is LIBSIG_ERROR_ANSWERED if the call is not held, or no longer.
sig_status sig_round_decide(const sig_round *round,
                            size_t index,
                            const sig_gate_answer *answer,
                            sig_error **error);

// Starts no further call, and tells those that run to stop, as a timeout does. Their results carry `reason`, which may
// be empty. A cancel handle is gentler: it waits for the calls that run, and keeps their results.
sig_status sig_round_interrupt(const sig_round *round, sig_str reason, sig_error **error);

// The open round and its context, as versioned JSON. It can be taken at any moment, also by the observer, and the round
// goes on as it was. A finished round cannot be saved, nor can a round of child calls.
sig_status sig_round_snapshot(const sig_round *round, sig_text **out, sig_error **error);

// Takes a snapshot and lets go of the round, which is to go on only where it is restored. Here nothing more starts, and
// the observer hears nothing more. Use the restored context from then on: this one has recorded the waiting calls as
// cancelled. On an error the round stays as it was. Free it as usual.
sig_status sig_round_suspend(const sig_round *round, sig_text **out, sig_error **error);

// The context and the round that sig_round_snapshot saved, in any language. The round is sealed. Every call keeps its
// invocation id and its decision. One that was running has an unknown outcome, and does not run again. One that has yet
// to start is refused if `view` lacks its tool, or no longer accepts its arguments. `view` and `options` may be NULL.
sig_status sig_round_restore(sig_str snapshot,
                             const sig_view *view,
                             const sig_round_options *options,
                             sig_context **out_context,
                             sig_round **out_round,
                             sig_error **error);

// ---- Steps: driving a round from your own event loop ----------------------------------------------------------------

// What the driver of a round must do next.
typedef int32_t sig_step_kind;
// Nothing is left to run. Finish the round.
#define LIBSIG_STEP_DONE 0
// Run `batch`, complete its calls, and end it. Its calls have started, and so has its timer.
#define LIBSIG_STEP_RUN 1
// Tell the code of `batch` to stop. Results that it gives within the grace period count as partial output.
#define LIBSIG_STEP_STOP 2
// Nothing can be done until the round or its parent is changed, as by a result or a new call, or `limit_us` has passed.
#define LIBSIG_STEP_WAIT 3
// Nothing runs, and the rest waits for sig_round_decide on the calls that are `held`. Now is the time to save the round.
#define LIBSIG_STEP_HELD 4

// One answer of sig_round_step.
typedef struct sig_step {
    size_t struct_size;
    sig_step_kind kind;
    // For a stop: whether the batch's own time is up. If not, the whole round was interrupted, or is out of time.
    bool timed_out;
    bool has_limit_us;
    // Optional, for a wait: the microseconds until the next deadline.
    uint64_t limit_us;
    // The batch to run or to stop, or NULL. It lives as long as the round.
    const sig_batch *batch;
} sig_step;

// Says what to do next. It never waits. Call it again after each step, and after each change to the round.
sig_status sig_round_step(const sig_round *round, sig_step *out, sig_error **error);

// Runs the batch of a step through its vtable, on this thread, and ends it. `first_call` is the first of its `calls`.
// It is LIBSIG_ERROR_ANSWERED if the batch has been run or ended already.
sig_status sig_round_run_batch(const sig_round *round, size_t first_call, sig_error **error);

// Says that your code for the batch of a step has returned. Its calls that have no result are abandoned, with `failure`
// as the reason if it is not empty. Ending a batch again, or one that was given up, does nothing.
sig_status sig_round_end_batch(const sig_round *round,
                               size_t first_call,
                               sig_str failure,
                               sig_error **error);

// Moves the round's clock forward, so that a test need not wait for a timeout.
sig_status sig_round_advance(const sig_round *round, uint64_t time_us, sig_error **error);

// ---- Jobs: what a running tool can do -------------------------------------------------------------------------------

// The call's first attempt: its id, tool and arguments. The arguments are valid JSON, unless the tool is freeform.
// It lives as long as the job.
const sig_invocation *sig_job_invocation(const sig_job *job);

// The call's position among those that were dispatched together, by which a host finds its provider's id.
size_t sig_job_index(const sig_job *job);

// The `user` pointer in the options of the call's round.
void *sig_job_user(const sig_job *job);

// Whether the call may change things, so that it must end before the next of its batch starts.
bool sig_job_is_ordered(const sig_job *job);

// Whether the call should stop: it has timed out, or its round was cancelled or interrupted.
bool sig_job_is_cancelled(const sig_job *job);

// Gives the call its result, as sig_round_complete does. A job that is left without one is abandoned.
sig_status sig_job_complete(const sig_job *job, const sig_result *result, sig_error **error);

// Whether the call has a result, even one with a bad detail. Ask before you answer it with an error of your own.
bool sig_job_has_result(const sig_job *job);

// Says why the job's whole batch failed. Its calls that have no result when the callback returns carry this message.
sig_status sig_job_fail_batch(const sig_job *job, sig_str message, sig_error **error);

// Notes a failed attempt and starts the next, as sig_round_retry does. The strings of `out` live as long as the job.
sig_status sig_job_retry(const sig_job *job,
                         const sig_result *failure,
                         sig_invocation *out,
                         sig_error **error);

// Runs child calls, as planned by sig_round_plan_children. `out` is their finished round, which the caller frees.
sig_status sig_job_dispatch_children(const sig_job *job,
                                     const sig_call *calls,
                                     size_t count,
                                     sig_round **out,
                                     sig_error **error);

// ---- Provider formats -----------------------------------------------------------------------------------------------

// The JSON in which a provider's API speaks of tools. There is no default. docs/providers.md has the details.
typedef int32_t sig_format;
// OpenAI's Chat Completions, and the servers that copy it.
#define LIBSIG_FORMAT_OPENAI_CHAT 1
#define LIBSIG_FORMAT_OPENAI_RESPONSES 2
#define LIBSIG_FORMAT_ANTHROPIC 3
#define LIBSIG_FORMAT_GEMINI 4
// The Model Context Protocol, as a server speaks it. A client uses sig_mcp_tools and sig_mcp_parse_result.
#define LIBSIG_FORMAT_MCP 5
// Amazon Bedrock's Converse. Its list of tools is the value of "toolConfig.tools".
#define LIBSIG_FORMAT_BEDROCK_CONVERSE 6

// Overrides a provider's limits: 0 is the provider's own, and LIBSIG_OFF is none.
typedef struct sig_render_options {
    size_t struct_size;
    uint32_t max_tools;
    uint32_t max_name_length;
} sig_render_options;

// How results are rendered for a server that differs from its format's own provider.
typedef struct sig_result_options {
    size_t struct_size;
    // Puts the notice inside the last result, between `<libsig_notice>` tags, for a server that refuses a user's
    // message after a tool's. Anthropic's and Bedrock's formats always do.
    bool notice_in_result;
    // The most bytes of one image, before base64: 0 is the provider's own limit, and LIBSIG_OFF is none.
    uint32_t max_image_bytes;
} sig_result_options;

// A tool that was left out of a rendered list, because the provider would have rejected the whole request.
typedef struct sig_omitted {
    size_t struct_size;
    sig_str tool;
    sig_str reason;
} sig_omitted;

// Renders a view's tools as the value of a request's "tools" field, or for MCP as a tools/list result. The same tools
// always give the same bytes. Read `out_omitted` with sig_list_omitted. `options` may be NULL.
sig_status sig_format_render_tools(sig_format format,
                                   const sig_view *view,
                                   const sig_render_options *options,
                                   sig_text **out_json,
                                   sig_list **out_omitted,
                                   sig_error **error);

sig_status sig_list_omitted(const sig_list *list,
                            size_t index,
                            sig_omitted *out,
                            sig_error **error);

// Reads the calls of one model response, with their argument text untouched. `json` is a whole response, one message,
// its list of blocks, items or parts, or one of those; for MCP, a tools/call request or its params. An API error or
// JSON of another shape is LIBSIG_ERROR_FORMAT. Read the list with sig_list_calls.
sig_status sig_format_parse_calls(sig_format format,
                                  sig_str json,
                                  sig_list **out,
                                  sig_error **error);

// All sig_list_count calls of a list, as an array that is ready to dispatch.
sig_status sig_list_calls(const sig_list *list, const sig_call **out, sig_error **error);

// Renders the JSON array of messages or items to append after the model's own turn: one result for each call of a
// finished round, and the notice. For MCP it holds one tools/call result for each call.
sig_status sig_format_render_results(sig_format format,
                                     const sig_round *round,
                                     sig_text **out,
                                     sig_error **error);

// Like sig_format_render_results, with options, which may be NULL.
sig_status sig_format_render_results_with(sig_format format,
                                          const sig_round *round,
                                          const sig_result_options *options,
                                          sig_text **out,
                                          sig_error **error);

// Like sig_format_render_results, for results that the host has stored, shortened or redacted. `calls` and `results`
// each have `count` items, and `notice` may be empty.
sig_status sig_format_render_results_of(sig_format format,
                                        const sig_call *calls,
                                        const sig_result *results,
                                        size_t count,
                                        sig_str notice,
                                        sig_text **out,
                                        sig_error **error);

// Like sig_format_render_results_of, with options, which may be NULL.
sig_status sig_format_render_results_of_with(sig_format format,
                                             const sig_call *calls,
                                             const sig_result *results,
                                             size_t count,
                                             sig_str notice,
                                             const sig_result_options *options,
                                             sig_text **out,
                                             sig_error **error);

// The media type of a part that this format sends as it is: the JSON of one of the provider's own blocks, or of a list
// of them. A block {"result_fields": {...}} sets those fields on the result itself. The string lives for ever, and is
// empty for an unknown format.
sig_str sig_format_block_media_type(sig_format format);

// ---- MCP clients ----------------------------------------------------------------------------------------------------

typedef struct sig_mcp_options {
    size_t struct_size;
    // Turn the server's annotations into effects. Set it only for a server that you trust.
    bool trust_annotations;
    bool has_access;
    // Optional: the access of every tool. By default a trusted read-only tool gets READ and the rest get WRITE.
    sig_access access;
    // Put before each name, which is also made fit for every provider.
    sig_str prefix;
} sig_mcp_options;

// The tools of one MCP server, loaded page by page, to be registered as a source.
typedef struct sig_mcp_tools sig_mcp_tools;

// `options` may be NULL.
sig_status sig_mcp_tools_new(const sig_mcp_options *options,
                             sig_mcp_tools **out,
                             sig_error **error);

// Loads one tools/list result, wholly or not at all. `*out_cursor` is the next page's cursor, which may be empty, or
// NULL after the last page.
sig_status sig_mcp_tools_add_page(const sig_mcp_tools *tools,
                                  sig_str json,
                                  sig_text **out_cursor,
                                  sig_error **error);

// The declarations of the tools loaded so far. Read the list with sig_list_declaration.
sig_status sig_mcp_tools_declarations(const sig_mcp_tools *tools,
                                      sig_list **out,
                                      sig_error **error);

sig_status sig_list_declaration(const sig_list *list,
                                size_t index,
                                sig_declaration *out,
                                sig_error **error);

// The name by which the server knows a loaded tool, or LIBSIG_ERROR_NOT_FOUND.
sig_status sig_mcp_tools_original_name(const sig_mcp_tools *tools,
                                       sig_str name,
                                       sig_text **out,
                                       sig_error **error);

void sig_mcp_tools_free(sig_mcp_tools *tools);

// Reads a server's tools/call result, ready to complete a call with. Read the list's one item with sig_list_result.
sig_status sig_mcp_parse_result(sig_str json, sig_list **out, sig_error **error);

sig_status sig_list_result(const sig_list *list, size_t index, sig_result *out, sig_error **error);

#ifdef __cplusplus
}
#endif

#endif
