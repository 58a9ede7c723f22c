// Choices that are read from the input's bytes. Once the input is used up, every choice is 0.

#ifndef CHOICES_H
#define CHOICES_H

#include "../support.h"

void choose_from(const uint8_t *bytes, size_t count);
bool has_choices(void);

// A number below `options`.
unsigned choose(unsigned options);

// These live as long as the input.
sig_str any_text(void);
sig_str any_name(void);
sig_str any_name_or_none(void);
sig_call any_call(sig_str id);
sig_result any_result(void);
sig_gate_answer any_answer(void);
sig_declaration any_declaration(void);
sig_guard_call any_guard_call(void);
sig_guard_options any_guard_options(void);

// Any function may fail, but none with an internal error.
bool succeeds(sig_status status);

#endif
