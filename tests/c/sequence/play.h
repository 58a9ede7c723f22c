#ifndef PLAY_H
#define PLAY_H

#include <stddef.h>
#include <stdint.h>

// Reads any bytes as a sequence of calls to the library, some of them from within callbacks. It exits with a failure
// unless every tool call gets one result and one "ended" event, none runs twice, and every deinit runs once. The fuzz
// target `c_calls` runs it too.
void play_sequence(const uint8_t *bytes, size_t count);

#endif
