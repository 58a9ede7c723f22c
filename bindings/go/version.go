package sig

// #cgo pkg-config: sig
// #include <sig.h>
import "C"

import "fmt"

// Version returns the version of the linked library, such as "1.2.3".
func Version() string {
	return C.GoString(C.sig_version())
}

// errABI is what every operation fails with if the linked library is older than the header.
var errABI = checkABI()

func checkABI() error {
	linked := C.sig_abi_version()
	if linked >= C.LIBSIG_ABI_VERSION {
		return nil
	}
	return newError(ErrUnsupported, fmt.Sprintf("the linked libsig %s has ABI version %d, and this program needs %d",
		Version(), linked, C.LIBSIG_ABI_VERSION))
}
