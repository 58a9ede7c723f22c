// The C player's reading of a command's fields.

#ifndef SCRIPT_H
#define SCRIPT_H

#include <inttypes.h>
#include <sig_inline.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_ITEMS = 16, MAX_FIELDS = 6, MAX_SCRIPT_BYTES = 1 << 16 };

// Each constant's name stands at its value.
static const char *const STATUSES[] = {"ok", "invalid_argument", "invalid_json", "limit", "duplicate", "not_found",
    "owned_by_source", "busy", "answered", "format", "unsupported", "internal", NULL};
static const char *const RESULTS[] = {
    "ok", "error", "transient_error", "cancelled", "outcome_unknown", "refused", "stop", "fail", NULL};
enum { REPLY_STOP = LIBSIG_RESULT_REFUSED + 1, REPLY_FAIL };
static const char *const EFFECTS[] = {"unknown", "read", "write", "external", "poll", NULL};
static const char *const ACCESSES[] = {"open", "read", "write", "admin", NULL};
static const char *const MODES[] = {"none", "read_only", "full", NULL};
static const char *const VERDICTS[] = {"proceed", "warn", "block", "stop", NULL};
static const char *const REFUSALS[] = {"none", "unknown_tool", "invalid_arguments", "loop", "host", NULL};
static const char *const ACTIONS[] = {"allow", "refuse", "hold", "override", "fail", NULL};
enum { GATE_FAIL = LIBSIG_GATE_OVERRIDE + 1 };
static const char *const EVENTS[] = {"planned", "started", "ended", "ruling", NULL};
static const char *const STEPS[] = {"done", "run", "stop", "wait", "held", NULL};
static const char *const FORMATS[] = {"", "openai_chat", "openai_responses", "anthropic", "gemini", "mcp", NULL};
static const char *const PATTERNS[] = {
    "redundant_search", "low_quality_loop", "sequential_refinement", "convergent_diagnosis", NULL};

#define S LIBSIG_PRINTF_ARGS
#define IS(command) (strcmp(field[0], command) == 0)
#define TRY(call) do { sig_status status_ = (call); if (status_ != LIBSIG_OK) return status_; } while (0)

static void die(const char *problem, const char *subject) {
    fprintf(stderr, "player: %s: %s\n", problem, subject);
    exit(2);
}

static int32_t constant(const char *const *names, const char *name) {
    int32_t value = 0;
    while (names[value] && strcmp(names[value], name) != 0) value++;
    if (!names[value]) die("unknown constant", name);
    return value;
}

static size_t number(const char *field) { return strtoul(field, NULL, 10); }

static const uint64_t HOUR_US = UINT64_C(3600) * 1000 * 1000;

static uint64_t hours_as_us(const char *field) { return number(field) * HOUR_US; }

static uint64_t hours_of(uint64_t time_us) { return (time_us + HOUR_US - 1) / HOUR_US; }

static size_t next_slot(size_t *count) {
    if (*count == MAX_ITEMS) die("too many items", "raise MAX_ITEMS");
    return (*count)++;
}

static size_t take(size_t *count) {
    size_t taken = *count;
    *count = 0;
    return taken;
}

#endif
