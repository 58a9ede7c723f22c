// Checks and fixtures for the C tests. Each test is a program, which ends at its first failure.

#ifndef SUPPORT_H
#define SUPPORT_H

#include <sig_inline.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define S(text) sig_cstr(text)
#define CALL(tool, args) sig_call_of(NULL, tool, args)

// A pointer to a struct with its size and the given fields set.
#define NEW(type, ...) (&(type){.struct_size = sizeof(type), __VA_ARGS__})

// An array of calls and its length, as two arguments.
#define CALLS(...) (const sig_call[]){__VA_ARGS__}, COUNT(((const sig_call[]){__VA_ARGS__}))

// A timeout that no test reaches, unless it advances the round's clock.
#define HOUR_US UINT64_C(3600000000)

#define HERE __FILE__, __LINE__
#define CHECK(condition) check(HERE, (condition), #condition)
#define CHECK_EQ(actual, expected) check_number(HERE, (double)(actual), (double)(expected), #actual)
#define CHECK_STR(actual, expected) check_str(HERE, (actual), S(expected))
#define OK(call) CHECK_EQ(call, LIBSIG_OK)
#define FAILS(status, call) CHECK_EQ(call, LIBSIG_ERROR_##status)

// These two free what they check. The names of a list are compared with a space between them.
#define CHECK_TEXT(text, expected) (CHECK_STR(sig_text_str(text), expected), sig_text_free(text))
#define CHECK_NAMES(list, expected) check_names(HERE, (list), (expected))

void check(const char *file, int line, bool holds, const char *condition);
void check_number(const char *file, int line, double actual, double expected, const char *expression);
void check_str(const char *file, int line, sig_str actual, sig_str expected);
void check_names(const char *file, int line, sig_list *list, const char *expected);

bool contains(sig_str text, const char *part);
bool same_id(sig_invocation_id a, sig_invocation_id b);

// What was done with a tool or source. Its callbacks may count from any thread.
typedef struct {
    int calls, batches, deinits;
} probe;

int bump(int *counter);

// These take a probe, and answer each call with its arguments: as an error if they say "error", and not at all if they
// say "silent". If they say "crash", the source fails its batch.
extern const sig_tool_vtable ECHO_TOOL;
extern const sig_source_vtable ECHO_SOURCE;

sig_declaration declare(const char *name, sig_effect effect);
sig_status add_tool(const sig_registry *registry, sig_declaration declaration, probe *user);

// A source of two read tools.
sig_status add_source(
    const sig_registry *registry, const char *name, const char *first, const char *second, probe *user);

// The single tools "read", "write" and "pay", and the source "remote" with the reads "find" and "fetch", all echoing.
typedef struct {
    sig_registry *registry;
    sig_view *view;
    sig_context *context;
    probe tools, source;
} host;

void host_open(host *self, const sig_context_options *options);

// Adds a tool and renews the view.
void host_add(host *self, sig_declaration declaration, void (*invoke)(void *, const sig_job *), void *user);

// It checks that every deinit ran once.
void host_close(host *self);

sig_round *dispatch(const host *self, const sig_call *calls, size_t count);
sig_round *plan(const host *self, const sig_call *calls, size_t count);
sig_round *dispatch_with(const host *self, const sig_round_options *options, const sig_call *calls, size_t count);
sig_round *plan_with(const host *self, const sig_round_options *options, const sig_call *calls, size_t count);
sig_round *open_with(const host *self, const sig_round_options *options);

// These give the call's index, and the number of held calls.
size_t add_call(const sig_round *round, sig_call call);
size_t run_round(const sig_round *round);

sig_status decide(const sig_round *round, size_t index, sig_gate_action action);

// A gate that holds every call but the reads.
void hold_barriers(void *user, const sig_planned_call *call, const sig_gate *gate);

sig_step next_step(const sig_round *round);
sig_batch batch_at(const sig_round *round, size_t index);
sig_result result_at(const sig_round *round, size_t index);
sig_planned_call planned_at(const sig_round *round, size_t index);
sig_record record_at(const sig_list *history, size_t index);

// Dispatches one call, and gives the verdict.
sig_verdict play(const host *self, const char *tool, const char *args);

// For tests in which the library starts threads. Rust's runtime keeps a handle for each thread that starts others, and
// frees it when that thread ends. The main thread's would look to valgrind like a leak.
void run_off_the_main_thread(void *(*tests)(void *unused));

#endif
