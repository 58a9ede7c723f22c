module libsig.example/sig

go 1.22
