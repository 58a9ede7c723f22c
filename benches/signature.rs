//! `sig_signature` beside other ways to hash a call: `cargo bench --bench signature -- CORPUS_DIR`.
#![allow(unsafe_code, reason = "it calls the C ABI and a loaded library")]

mod support;

use std::ffi::c_void;
use std::hint::black_box;
use std::process::ExitCode;
use std::ptr;

use support::c_guard::Str;
use support::{Result, corpus, peers, race::race};

const PASSES: usize = 40;

type Sign = fn(tool: &str, args: &str) -> Option<u64>;

unsafe extern "C" {
    fn sig_signature(tool: Str, args: Str, out: *mut u64, error: *mut *mut c_void) -> i32;
}

fn libsig(tool: &str, args: &str) -> Option<u64> {
    let mut signature = 0;
    // Hidden from the optimiser, which could otherwise inline it as no C caller can.
    let function = black_box(sig_signature as unsafe extern "C" fn(_, _, _, _) -> _);
    // SAFETY: the texts and `signature` outlive the call, and `error` may be NULL.
    let status = unsafe { function(tool.into(), args.into(), &raw mut signature, ptr::null_mut()) };
    (status == 0).then_some(signature)
}

fn main() -> ExitCode {
    support::exit_with(compare())
}

fn compare() -> Result<()> {
    let runs = corpus::from_command_line()?;
    let recorded: Vec<_> = runs.iter().flat_map(corpus::Run::calls).collect();
    // Copied, so that the calls lie together and not among their results: a host hashes text that it has just received.
    let calls: Vec<_> = recorded.iter().map(|call| (call.tool.clone(), call.args.clone())).collect();
    let calls: Vec<_> = calls.into_iter().filter(|(tool, args)| libsig(tool, args).is_some()).collect();
    if calls.is_empty() {
        return Err("the corpus has no call with JSON arguments".into());
    }

    let peers = peers::load("native")?;
    // SAFETY: each of the names below has the type `Sign` in benches/peers, and `peers` outlives their use.
    let peer = |name: &str| unsafe { peers.get::<Sign>(name) }.map(|function| *function);
    let contenders = [
        ("sig_signature", libsig as Sign),
        ("serde_json::Value, serialise, SeaHash", peer("serde_json_signature")?),
        ("sonic-rs with sorted keys, SeaHash", peer("sonic_rs_signature")?),
        ("SeaHash of the raw text", peer("raw_hash")?),
    ];
    for (name, sign) in &contenders[1..3] {
        check_same_work(name, *sign, &calls)?;
    }

    let mut runners = contenders.map(|(_, sign)| {
        move |(tool, args): &(String, String)| {
            black_box(black_box(sign)(tool, args));
        }
    });
    let times = race(&calls, PASSES, &mut runners);

    let bytes: usize = calls.iter().map(|(_, args)| args.len()).sum();
    println!(
        "{} of {} calls have JSON arguments, of {} bytes on average",
        calls.len(),
        recorded.len(),
        bytes / calls.len()
    );
    println!("{:<40}{:>10}{:>20}", "", "ns a call", "time over libsig's");
    for ((name, _), time) in contenders.iter().zip(&times) {
        let nanoseconds = time.as_secs_f64() * 1e9 / calls.len() as f64;
        println!("{name:<40}{nanoseconds:>10.1}{:>20.2}", time.div_duration_f64(times[0]));
    }
    Ok(())
}

/// A peer that stopped sorting keys, or refused its input, would be timed on other work. Peers spell `1.0` their own way.
fn check_same_work(name: &str, sign: Sign, calls: &[(String, String)]) -> Result<()> {
    let differing = calls.iter().filter(|(tool, args)| sign(tool, args) != libsig(tool, args)).count();
    println!("{name}: another signature for {differing} calls");
    if differing * 20 > calls.len() {
        return Err(format!("{name} differs from libsig on over 5% of the calls").into());
    }
    Ok(())
}
