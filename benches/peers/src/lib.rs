//! Other ways to hash a call. Each reuses its output buffer, as a careful host would.
//!
//! The benchmarks build this with their own compiler, so the functions can have Rust's calling convention.

use std::cell::RefCell;

use sha2::{Digest, Sha256};

/// Hashes the tool, a colon, and whatever `write` adds.
fn hash_written(tool: &str, write: impl FnOnce(&mut Vec<u8>) -> Option<()>) -> Option<u64> {
    thread_local! {
        static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    }
    BUFFER.with_borrow_mut(|buffer| {
        buffer.clear();
        buffer.extend_from_slice(tool.as_bytes());
        buffer.push(b':');
        write(buffer)?;
        Some(seahash::hash(buffer))
    })
}

/// Parses into a `serde_json::Value`, whose maps are sorted, serialises it and hashes that.
#[unsafe(no_mangle)]
pub fn serde_json_signature(tool: &str, args: &str) -> Option<u64> {
    let value: serde_json::Value = serde_json::from_str(args).ok()?;
    hash_written(tool, |buffer| serde_json::to_writer(buffer, &value).ok())
}

/// Parses into a `sonic_rs::Value`, serialises it with sorted keys and hashes that.
#[unsafe(no_mangle)]
pub fn sonic_rs_signature(tool: &str, args: &str) -> Option<u64> {
    let value: sonic_rs::Value = sonic_rs::from_str(args).ok()?;
    hash_written(tool, |buffer| sonic_rs::to_writer(buffer, &value).ok())
}

/// The floor: hashes the arguments where they lie, with no parsing, no copy and no tool name.
#[unsafe(no_mangle)]
pub fn raw_hash(_tool: &str, args: &str) -> Option<u64> {
    Some(seahash::hash(args.as_bytes()))
}

/// What a typical loop guard does for one call: SHA-256 of the tool with its key-sorted arguments, and of the result.
#[unsafe(no_mangle)]
pub fn typical_guard_step(tool: &str, args: &str, result: &str) -> [[u8; 32]; 2] {
    let call = Sha256::new_with_prefix(tool);
    let call = match serde_json::from_str::<serde_json::Value>(args).and_then(|value| serde_json::to_vec(&value)) {
        Ok(sorted) => call.chain_update(sorted),
        Err(_) => call.chain_update(args),
    };
    [call.finalize().into(), Sha256::digest(result).into()]
}
