// Seeded random sequences of calls, which the fuzzer explores further but without a memory checker.

#include "sequence/play.h"
#include "support.h"

int main(void) {
    unsigned short seed[3] = {1, 2, 3};
    for (int run = 0; run < 100; run++) {
        uint8_t bytes[1000];
        for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)(nrand48(seed) >> 16);
        play_sequence(bytes, sizeof bytes);
    }
}
