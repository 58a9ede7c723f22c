// Makes one valid call many times, each time with one of its arguments spoiled in one way.
//
//     SWEEP(sig_round_result, NEEDED(finished_round()), INDEX(0), OUT(sig_result));
//
// Each wrapper below is an argument with its ways to go wrong. The first attempt spoils nothing, and must succeed. A
// failure must come with a message, and must leave every output as it was.

#ifndef FAULTS_H
#define FAULTS_H

#include "support.h"

#define SWEEP(function, ...) \
    for (sweep_begin(#function); sweep_next();) sweep_check(function(__VA_ARGS__, sweep_error()))

// A pointer that must not be NULL.
#define NEEDED(pointer) (spoil("NULL", LIBSIG_ERROR_INVALID_ARGUMENT) ? NULL : (pointer))
// A string that may be any bytes, and one that must be UTF-8.
#define BYTES(text) spoil_str(text, false)
#define TEXT(text) spoil_str(text, true)
// An index into something that has `index` + 1 items.
#define INDEX(index) spoil_index(index)
#define CONSTANT(value) spoil_constant(value)
// A struct that starts with its size. OPTIONAL is one that may be NULL.
#define OPTIONAL(type, ...) ((type *)spoil_input(NEW(type, __VA_ARGS__), sizeof(type)))
#define IN(type, ...) NEEDED(OPTIONAL(type, __VA_ARGS__))
// Outputs: a struct that starts with its size, a plain value, and a handle that the attempt frees.
#define OUT(type) NEEDED((type *)spoil_output(sizeof(type)))
#define VALUE(type) NEEDED(plain_output(sizeof(type), NULL))
#define HANDLE(kind) NEEDED((sig_##kind **)plain_output(sizeof(void *), free_##kind))

void sweep_begin(const char *function);
bool sweep_next(void);
sig_error **sweep_error(void);
void sweep_check(sig_status status);

// Notes a function that is checked in some other way.
void sweep_note(const char *function);

// Fails if the header at `path` declares a function that was neither swept nor noted.
void sweep_check_covers(const char *path);

// Runs `release` on `handle` when the attempt ends, and gives `handle`.
void *until_next_attempt(void *handle, void (*release)(void *));

// Whether this attempt is the one to spoil this argument in this way.
bool spoil(const char *fault, sig_status expected);
sig_str spoil_str(const char *text, bool needs_utf8);
size_t spoil_index(size_t index);
int32_t spoil_constant(int32_t value);
void *spoil_input(const void *value, size_t size);
void *spoil_output(size_t size);
void *plain_output(size_t size, void (*release)(void *));

#endif
