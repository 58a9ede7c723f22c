// Package parity has only tests. They hold the package guard to the native library, so they need cgo and libsig.
package parity
