// One line of a JSON Lines file, read by cJSON without the loss of a byte.

#ifndef JSON_LINE_H
#define JSON_LINE_H

#include <cjson/cJSON.h>
#include <sig_inline.h>

// Parses a line, which it alters. It gives NULL if the line is not one JSON object.
cJSON *json_line_parse(char *line);

// The bytes of a string member, the source text of any other, or {NULL, 0} for one that is null or missing.
// Call it once for each member. The bytes live as long as `object`.
sig_str json_line_text(cJSON *object, char *line, const char *name);

#endif
