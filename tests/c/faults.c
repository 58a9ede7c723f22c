#include "faults.h"

enum { MAX_HELD = 32, MAX_OUTPUT = 256, UNWRITTEN = 0xA5, WORD = sizeof(size_t) };

// Expectations beside the statuses.
enum { ANY_STATUS = -1, AS_BEFORE = -2, INVALID_OR_LIMIT = -3 };

typedef struct {
    unsigned char *bytes, before[MAX_OUTPUT];
    size_t size;
    size_t known_size;  // Of a struct that starts with its size; otherwise 0.
    void (*release)(void *);
} output;

static struct {
    const char *function, *fault;
    int attempt, faults_passed;
    sig_status expected, previous;
    sig_error *error;
    output outputs[2];
    struct {
        void *handle;
        void (*release)(void *);
    } held[MAX_HELD];
    size_t output_count, held_count;
} now;

static char swept[8192] = " ";
static int attempts;

static void require(bool holds, const char *complaint) {
    if (holds) return;
    fprintf(stderr, "%s, attempt %d (%s): %s. Its error: %s\n", now.function, now.attempt, now.fault, complaint,
        sig_error_message(now.error));
    exit(EXIT_FAILURE);
}

void *until_next_attempt(void *handle, void (*release)(void *)) {
    CHECK(now.held_count < MAX_HELD);
    now.held[now.held_count].handle = handle;
    now.held[now.held_count++].release = release;
    return handle;
}

// ---- Arguments ------------------------------------------------------------------------------------------------------

bool spoil(const char *fault, sig_status expected) {
    if (++now.faults_passed != now.attempt) return false;
    now.fault = fault;
    now.expected = expected;
    return true;
}

static bool invalid(const char *fault) { return spoil(fault, LIBSIG_ERROR_INVALID_ARGUMENT); }

sig_str spoil_str(const char *text, bool needs_utf8) {
    if (invalid("a NULL string with a length")) return sig_bytes(NULL, 1);
    if (spoil("a string of an impossible length", INVALID_OR_LIMIT)) return sig_bytes(text, SIZE_MAX);
    if (needs_utf8 && invalid("not UTF-8")) return S("\xff");
    // No NUL follows the copy, so that a read past its end is seen.
    size_t length = strlen(text);
    return sig_bytes(memcpy(until_next_attempt(malloc(length), free), text, length), length);
}

size_t spoil_index(size_t index) {
    return invalid("an index at the end") ? index + 1 : invalid("the largest index") ? SIZE_MAX : index;
}

int32_t spoil_constant(int32_t value) {
    return invalid("a negative constant") ? -1 : invalid("an unknown constant") ? 99 : value;
}

static size_t spoil_size(size_t size) {
    if (invalid("no struct_size")) return 0;
    if (invalid("an odd struct_size")) return size - 1;
    return invalid("a wild struct_size") ? SIZE_MAX - 7 : size;
}

// A block of exactly `size` bytes, which starts with `kept` bytes of `value` and says that it has `claimed`.
static unsigned char *resized(const void *value, size_t kept, size_t size, size_t claimed) {
    unsigned char *block = until_next_attempt(calloc(1, size), free);
    memcpy(block, value, kept);
    return memcpy(block, &claimed, WORD);
}

void *spoil_input(const void *value, size_t size) {
    for (size_t older = WORD; older < size; older += WORD) {
        if (spoil("a struct whose last fields are zero", ANY_STATUS)) return resized(value, older, size, size);
        if (spoil("an older struct, without them", AS_BEFORE)) return resized(value, older, older, older);
    }
    if (spoil("a newer struct", LIBSIG_OK)) return resized(value, size, size + WORD, size + WORD);
    if (spoil("a newer struct with its new field set", LIBSIG_ERROR_UNSUPPORTED)) {
        unsigned char *newer = resized(value, size, size + WORD, size + WORD);
        newer[size + WORD - 1] = 1;
        return newer;
    }
    return resized(value, size, size, spoil_size(size));
}

static void *watch(output out, const size_t *claimed) {
    CHECK(now.output_count < COUNT(now.outputs) && out.size < MAX_OUTPUT);
    memset(out.before, UNWRITTEN, MAX_OUTPUT);
    if (claimed) memcpy(out.before, claimed, WORD);
    out.bytes = memcpy(until_next_attempt(malloc(MAX_OUTPUT), free), out.before, MAX_OUTPUT);
    now.outputs[now.output_count++] = out;
    return out.bytes;
}

void *plain_output(size_t size, void (*release)(void *)) {
    return watch((output){.size = size, .release = release}, NULL);
}

void *spoil_output(size_t size) {
    output out = {.size = size, .known_size = size};
    if (spoil("an older out-struct", LIBSIG_OK)) out.size -= WORD;
    if (spoil("a newer out-struct", LIBSIG_OK)) out.size += WORD;
    size_t claimed = spoil_size(out.size);
    return watch(out, &claimed);
}

// ---- Attempts -------------------------------------------------------------------------------------------------------

void sweep_note(const char *function) {
    CHECK(strlen(swept) + strlen(function) + 1 < sizeof swept);
    strcat(strcat(swept, function), " ");
}

void sweep_begin(const char *function) {
    sweep_note(function);
    now.function = function;
    now.attempt = -1;
}

bool sweep_next(void) {
    if (now.attempt > now.faults_passed) return false;
    now.attempt++;
    now.faults_passed = 0;
    now.fault = "nothing spoiled";
    now.expected = LIBSIG_OK;
    return true;
}

sig_error **sweep_error(void) { return &now.error; }

static void check_output(const output *out, bool succeeded) {
    size_t written = succeeded ? out->size : 0;
    require(
        memcmp(out->bytes + written, out->before + written, MAX_OUTPUT - written) == 0, "it wrote where it must not");
    if (!succeeded) return;
    require(memcmp(out->bytes, out->before, out->size) != 0, "it did not write an output");
    if (out->known_size) require(memcmp(out->bytes, out->before, WORD) == 0, "it changed struct_size");
    for (size_t i = out->known_size; out->known_size && i < out->size; i++)
        require(out->bytes[i] == 0, "it did not zero a newer field");
    if (out->release) out->release(*(void **)out->bytes);
}

static bool is_expected(sig_status status) {
    switch (now.expected) {
    case ANY_STATUS: return status != LIBSIG_ERROR_INTERNAL;
    case AS_BEFORE: return status == now.previous;
    case INVALID_OR_LIMIT: return status == LIBSIG_ERROR_INVALID_ARGUMENT || status == LIBSIG_ERROR_LIMIT;
    default: return status == now.expected;
    }
}

void sweep_check(sig_status status) {
    require(is_expected(status), "its status is wrong");
    require((status != LIBSIG_OK) == (*sig_error_message(now.error) != '\0'), "its error does not match its status");
    while (now.output_count) check_output(&now.outputs[--now.output_count], status == LIBSIG_OK);
    for (; now.held_count; now.held_count--) now.held[now.held_count - 1].release(now.held[now.held_count - 1].handle);
    sig_error_free(now.error);
    now.error = NULL;
    now.previous = status;
    attempts++;
}

void sweep_check_covers(const char *path) {
    FILE *header = fopen(path, "r");
    int functions = 0, missing = 0;
    CHECK(header);
    for (char line[256]; fgets(line, sizeof line, header);) {
        char *end = strchr(line, '('), *start = end, word[128];
        if (!end || strchr("/ #", line[0])) continue;
        while (start > line && !strchr(" *", start[-1])) start--;
        snprintf(word, sizeof word, " %.*s ", (int)(end - start), start);
        if (!strstr(swept, word)) missing += fprintf(stderr, "the sweep lacks%s\n", word) > 0;
        functions++;
    }
    fclose(header);
    printf("%d functions, %d attempts\n", functions, attempts);
    CHECK(functions > 0 && missing == 0);
}
