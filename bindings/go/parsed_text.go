package sig

// #include <sig.h>
import "C"

import (
	"runtime"
	"sync"
	"unsafe"
)

// parsedTexts holds the text_hash of each parsed MCP result, by the address of its parts, until those are collected.
// The library tells by it whether the host has edited Text or Parts. It is no field of Result, because a parsed result
// must stay equal to one that is written out.
var parsedTexts sync.Map

func rememberParsedText(parts []Part, hash C.uint64_t) {
	if len(parts) > 0 {
		parsedTexts.Store(addressOf(&parts[0]), hash)
		runtime.SetFinalizer(&parts[0], func(first *Part) { parsedTexts.Delete(addressOf(first)) })
	}
}

// parsedTextHash is zero for parts that were not parsed.
func parsedTextHash(parts []Part) C.uint64_t {
	if len(parts) > 0 {
		if hash, isParsed := parsedTexts.Load(addressOf(&parts[0])); isParsed {
			return hash.(C.uint64_t)
		}
	}
	return 0
}

// addressOf is a key that does not keep the part alive.
func addressOf(part *Part) uintptr { return uintptr(unsafe.Pointer(part)) }
