use sig::{Context, ErrorKind, GuardOptions, RoundOptions, Threshold, Verdict};

use super::support::*;

fn change(context: &Context, change: impl FnOnce(&mut GuardOptions)) -> sig::Result<()> {
    let mut options = context.guard_options();
    change(&mut options);
    context.set_guard_options(options)
}

fn verdict(context: &Context, line: &str) -> Verdict {
    play(context, &[line], &RoundOptions::default()).verdict()
}

#[test]
fn new_options_apply_to_what_was_already_counted() {
    let context = Context::default();
    repeat_until(&context, "read 1", Verdict::Block);
    change(&context, |options| options.exempt = vec!["re*".into()]).unwrap();
    assert_eq!(verdict(&context, "read 1"), Verdict::Proceed);
    change(&context, |options| options.exempt.clear()).unwrap();
    assert_eq!(verdict(&context, "read 1"), Verdict::Block);
}

#[test]
fn a_stop_is_lifted_only_by_options_that_would_not_have_given_it() {
    let context = context_with(|options| options.guard.max_rounds = Threshold::At(2));
    repeat_until(&context, "read 1", Verdict::Stop);
    change(&context, |options| options.exempt = vec!["write".into()]).unwrap();
    assert_eq!(verdict(&context, "read 2"), Verdict::Stop);
    change(&context, |options| options.max_rounds = Threshold::At(50)).unwrap();
    assert_eq!(verdict(&context, "read 2"), Verdict::Proceed);
}

#[test]
fn an_open_round_keeps_the_options_that_it_began_with() {
    let context = Context::default();
    repeat_until(&context, "read 1", Verdict::Block);
    let round = context.open(Some(&host_view()), &RoundOptions::default()).unwrap();
    change(&context, |options| options.warn_only = true).unwrap();
    round.add(&calls(&["read 1"])[0]).unwrap();
    assert_eq!(round.finish().verdict(), Verdict::Block);
    assert_eq!(verdict(&context, "read 1"), Verdict::Warn);
}

#[test]
fn changed_options_are_saved_and_bad_ones_change_nothing() {
    let context = Context::default();
    change(&context, |options| options.masks = vec!["job-[0-9]+".into()]).unwrap();
    let error = change(&context, |options| options.masks.push("(".into())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    assert_eq!(Context::restore(context.snapshot().unwrap()).unwrap().guard_options().masks, ["job-[0-9]+"]);
}
