// cJSON ends a string at \u0000, rejects a lone surrogate and rounds long integers, and real tool calls have all three.
// So those escapes are hidden from it, behind a byte that UTF-8 never uses, and other values are taken as source text.

#include "json_line.h"

#include <stdlib.h>

enum { ESCAPE_LENGTH = 6 };
static const char HIDDEN_BACKSLASH = '\xff';

// The code unit of the \uXXXX escape at `at`, or -1.
static long code_unit(const char *at, char backslash) {
    char digits[5] = "";
    if (at[0] != backslash || at[1] != 'u') return -1;
    strncat(digits, at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

static bool is_high_surrogate(long unit) { return unit >= 0xD800 && unit <= 0xDBFF; }

static bool is_low_surrogate(long unit) { return unit >= 0xDC00 && unit <= 0xDFFF; }

static void hide_escapes(char *line) {
    for (char *at = line; (at = strchr(at, '\\')) && at[1]; at += 2) {
        long unit = code_unit(at, '\\');
        if (is_high_surrogate(unit) && is_low_surrogate(code_unit(at + ESCAPE_LENGTH, '\\'))) at += ESCAPE_LENGTH;
        else if (unit == 0 || is_high_surrogate(unit) || is_low_surrogate(unit)) *at = HIDDEN_BACKSLASH;
    }
}

cJSON *json_line_parse(char *line) {
    hide_escapes(line);
    cJSON *object = cJSON_ParseWithOpts(line, NULL, true);
    if (cJSON_IsObject(object)) return object;
    cJSON_Delete(object);
    return NULL;
}

// Decodes the hidden escapes in place. A lone surrogate gets the three bytes that UTF-8 would give it.
static sig_str decode_hidden(char *text) {
    char *out = text;
    for (const char *at = text; *at;) {
        long unit = code_unit(at, HIDDEN_BACKSLASH);
        if (unit < 0) {
            *out++ = *at++;
            continue;
        }
        at += ESCAPE_LENGTH;
        if (unit == 0) {
            *out++ = '\0';
        } else {
            *out++ = (char)(0xE0 | unit >> 12);
            *out++ = (char)(0x80 | (unit >> 6 & 0x3F));
            *out++ = (char)(0x80 | (unit & 0x3F));
        }
    }
    return sig_bytes(text, (size_t)(out - text));
}

// Moves `*cursor` to the end of the value at `start`.
static void skip_value(const char *start, const char **cursor) {
    cJSON_Delete(cJSON_ParseWithOpts(start, cursor, false));
}

static sig_str source_text(const cJSON *object, const char *line, const cJSON *member) {
    const char *start = line, *end = line;
    for (const cJSON *passed = object->child; passed != member->next; passed = passed->next) {
        skip_value(strchr(end, '"'), &end);
        start = strchr(end, ':') + 1;
        skip_value(start, &end);
    }
    start += strspn(start, " \t");
    return sig_bytes(start, (size_t)(end - start));
}

sig_str json_line_text(cJSON *object, char *line, const char *name) {
    cJSON *member = cJSON_GetObjectItemCaseSensitive(object, name);
    if (!member || cJSON_IsNull(member)) return sig_cstr(NULL);
    if (cJSON_IsString(member)) return decode_hidden(member->valuestring);

    // The member keeps a copy, which cJSON frees with it.
    sig_str source = source_text(object, line, member);
    char *copy = member->valuestring = cJSON_malloc(source.len);
    if (!copy) abort();
    for (size_t i = 0; i < source.len; i++) copy[i] = source.ptr[i] == HIDDEN_BACKSLASH ? '\\' : source.ptr[i];
    return sig_bytes(copy, source.len);
}
