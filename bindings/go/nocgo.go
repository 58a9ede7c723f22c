//go:build !cgo

package sig

// This fails to compile, so that the build error names the cause.
var _ int = "libsig needs cgo: set CGO_ENABLED=1, and install a C compiler and pkg-config. The package sig/guard needs none of them"
