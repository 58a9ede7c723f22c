package guard

import "sync"

// No input is known to make the core trap, so these give it an address that lies outside its memory.

// SpoilGuard makes the next use of a guard trap.
func SpoilGuard(g *Guard) { g.home.address = -64 }

// SpoilNextSignature makes the next signature trap.
func SpoilNextSignature() {
	signers = sync.Pool{New: func() any {
		signers.New = func() any { return newInstance() }
		spoiled := newInstance()
		*spoiled.memory = nil
		return spoiled
	}}
}
