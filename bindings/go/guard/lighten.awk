# Makes wasm2go's code cheaper to compile, which every user of the package does. What the code computes stays the same.

/^func / {
    is_translated = /^func \(m \*Module\)/
    # Most of the compiler's work is to inline the reads and writes of memory. These functions read options, save and
    # restore guards, compile masks, grow tables and write messages. They run seldom, so they can afford a call for each.
    is_cold = is_translated && /serde|postcard|snapshot|packed|base64|regex_syntax|thompson|HostMasks3new|3fmt|btree|rehash|drop_in_place|Xguard_(new|restore|free|note)/
    # The package's lock is what protects an instance, and the race detector still sees each text go in and out.
    if (is_translated) {
        print "//go:norace\n//go:nocheckptr"
    }
}

is_cold {
    changes += gsub(/(load|store)(16|32|64)\(/, "cold_&")
}

{
    print
}

END {
    if (changes < 10000) {
        print "error: few seldom-run functions were found. Has the module lost its names?" >"/dev/stderr"
        exit 1
    }
    for (bits = 16; bits <= 64; bits *= 2) {
        mark = "\n//go:noinline\n//go:norace\n//go:nocheckptr\n"
        printf "%sfunc cold_load%d(mem []byte, at uint64) uint%d { return load%d(mem, at) }\n", mark, bits, bits, bits
        printf "%sfunc cold_store%d(mem []byte, at uint64, value uint%d) { store%d(mem, at, value) }\n", mark, bits, bits, bits
    }
}
