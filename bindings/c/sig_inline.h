// Shorthands for sig.h, in C99 and C++11. They hold no rule of their own, and add nothing to link.
//
//     static void echo(void *user, const sig_job *job) {
//         sig_job_answer(job, LIBSIG_RESULT_OK, sig_job_invocation(job)->args, NULL);
//     }
//
//     sig_declaration declaration = LIBSIG_INIT(sig_declaration);
//     declaration.name = sig_cstr("echo");
//     sig_registry_register_function(registry, &declaration, echo, NULL, NULL);

#ifndef LIBSIG_INLINE_H
#define LIBSIG_INLINE_H

#include <sig.h>
#include <string.h>

// ---- Strings --------------------------------------------------------------------------------------------------------

// Initialises a sig_str from a string literal, also in static data: `sig_str name = LIBSIG_STR("read_file");`.
#define LIBSIG_STR(literal) {"" literal, sizeof("" literal) - 1}

// The two arguments with which printf's "%.*s" prints a sig_str. It evaluates `str` more than once.
#define LIBSIG_PRINTF_ARGS(str) (int)(str).len, ((str).len ? (str).ptr : "")

// Borrows `len` bytes.
static inline sig_str sig_bytes(const void *ptr, size_t len) {
    sig_str str = {(const char *)ptr, len};
    return str;
}

// Borrows a C string. NULL is empty.
static inline sig_str sig_cstr(const char *text) { return sig_bytes(text, text ? strlen(text) : 0); }

static inline bool sig_str_equals(sig_str a, sig_str b) {
    return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

// ---- Structs --------------------------------------------------------------------------------------------------------

// A struct with its `struct_size` set and every other field at its default:
// `sig_result result = LIBSIG_INIT(sig_result);`.
#ifdef __cplusplus
#define LIBSIG_INIT(type) ([] { type sig_value = {}; sig_value.struct_size = sizeof(type); return sig_value; }())
#else
#define LIBSIG_INIT(type) ((type){.struct_size = sizeof(type)})
#endif

// A call that borrows three C strings. `id` may be NULL.
static inline sig_call sig_call_of(const char *id, const char *tool, const char *args) {
    sig_call call = {sig_cstr(id), sig_cstr(tool), sig_cstr(args), LIBSIG_EFFECT_UNKNOWN, false, false};
    return call;
}

// A result of one text part, which it borrows.
static inline sig_result sig_result_of(sig_result_status status, sig_str text) {
    sig_result result = LIBSIG_INIT(sig_result);
    result.status = status;
    result.text = text;
    return result;
}

// ---- Tools ----------------------------------------------------------------------------------------------------------

// Registers one function as a tool. There is no deinit, so `user` must outlive the views and rounds that have the tool.
static inline sig_status sig_registry_register_function(const sig_registry *registry,
                                                        const sig_declaration *declaration,
                                                        void (*invoke)(void *user, const sig_job *job),
                                                        void *user,
                                                        sig_error **error) {
    sig_tool_vtable vtable = LIBSIG_INIT(sig_tool_vtable);
    sig_tool tool = LIBSIG_INIT(sig_tool);
    vtable.invoke = invoke;
    tool.declaration = declaration;
    tool.user = user;
    tool.vtable = &vtable;
    return sig_registry_register(registry, &tool, error);
}

// Completes a job with a text, which is copied.
static inline sig_status sig_job_answer(const sig_job *job, sig_result_status status, sig_str text, sig_error **error) {
    sig_result result = sig_result_of(status, text);
    return sig_job_complete(job, &result, error);
}

#endif
