package guard

import "sync"

var signers = sync.Pool{New: func() any { return newInstance() }}

// Signature returns the signature of a call: the same on every platform and in every release, however the JSON is
// spelled. Any goroutine may call it. It is no security hash: collisions can be made.
func Signature(tool string, args []byte) (uint64, error) {
	signer := signers.Get().(*instance)
	signed, err := signer.call(signer.module.Xsignature, lend(tool), args)
	if signer.trap == nil && signer.size() <= spareBytes {
		signers.Put(signer)
	}
	return signed.number, err
}
