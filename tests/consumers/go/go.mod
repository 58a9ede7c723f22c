module consumer

go 1.22

require libsig.example/sig v0.0.0

// ../run points this at a clone.
replace libsig.example/sig => ../../../bindings/go
