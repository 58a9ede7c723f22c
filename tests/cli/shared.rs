//! Real logs and tool lists.

use std::path::PathBuf;

use super::support::{Folder, counts, lines, progressing};

fn shared(path: &str) -> String {
    let root = PathBuf::from(std::env::var_os("LIBSIG_SHARED").expect("LIBSIG_SHARED names the shared data"));
    root.join(path).canonicalize().unwrap().into_os_string().into_string().unwrap()
}

#[test]
#[ignore = "needs the shared data"]
fn real_transcripts_give_their_counts() {
    let table = std::fs::read_to_string(shared("transcripts/expected.tsv")).unwrap();
    assert!(table.lines().count() > 10);
    for row in table.lines().skip(1) {
        let [file, calls, results, at] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let path = shared(&format!("transcripts/{file}"));
        let flags = if at.is_empty() { vec![] } else { vec!["--at", at] };
        let output = Folder::new().sig(&[vec!["audit", "--json", &path], flags].concat());
        let total = |column: usize| output.runs().iter().map(|run| counts(run)[column]).sum::<u64>().to_string();
        assert_eq!((&*total(0), &*total(1), &*output.stderr), (calls, results, ""), "{file}");
    }
}

#[test]
#[ignore = "needs the shared data"]
fn real_tool_lists_load() {
    let [github, google] = ["github-mcp-server", "google-workspace"].map(|it| shared(&format!("catalogs/{it}.json")));
    let output =
        Folder::new().pipe(lines(&progressing(2)), &["audit", "--json", "--tools", &github, "--tools", &google]);
    assert_eq!(counts(&output.run()), [2, 2, 2]);
}
