// Linked with ../c/main.c, so that one program uses both Rust libraries.

#include <stdbool.h>
#include <stdlib.h>

bool neighbour_works(void);

__attribute__((constructor)) static void call_neighbour(void) {
    if (!neighbour_works()) {
        abort();
    }
}
