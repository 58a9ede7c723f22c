//! Each test program of a release, as a module. The script `run` writes their list.
#![allow(warnings, reason = "released code cannot be changed")]

include!(env!("LIBSIG_RELEASE_MODULES"));
