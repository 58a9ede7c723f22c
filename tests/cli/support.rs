use std::fs;
use std::io::{Seek, Write};
use std::path::{MAIN_SEPARATOR, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn runs(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn run(&self) -> Value {
        assert!(self.status < 2, "{}", self.stderr);
        let [run] = &self.runs()[..] else { panic!("not one run: {}", self.stdout) };
        run.clone()
    }

    /// One field of every run.
    pub fn each(&self, field: &str) -> Value {
        self.runs().iter().map(|run| run[field].clone()).collect()
    }

    /// The file of every run, with `/` between folders on any system.
    pub fn files(&self) -> Vec<String> {
        self.runs().iter().map(|run| run["file"].as_str().unwrap().replace(MAIN_SEPARATOR, "/")).collect()
    }

    #[track_caller]
    pub fn assert_error(&self, expected: &str) {
        assert!(self.status == 2 && self.stderr.contains(expected), "status {}: {}", self.status, self.stderr);
    }
}

/// A folder to run the command in.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sig"));
        command.args(args).current_dir(self.0.path()).env_clear().stdin(Stdio::null());
        command
    }

    pub fn sig(&self, args: &[&str]) -> Output {
        output(&mut self.command(args))
    }

    /// Runs the command under a limit of the shell's `ulimit`, such as `-n 16`.
    #[cfg(unix)]
    pub fn sig_within(&self, limit: &str, args: &[&str]) -> Output {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!(r#"ulimit {limit} && exec "$@""#), "sh", env!("CARGO_BIN_EXE_sig")]).args(args);
        output(shell.current_dir(self.0.path()).env_clear().stdin(Stdio::null()))
    }

    pub fn pipe(&self, input: impl AsRef<[u8]>, args: &[&str]) -> Output {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).unwrap();
        file.rewind().unwrap();
        output(self.command(args).stdin(file))
    }
}

/// This system's words for a missing file. Unix and Windows give that error the same number.
pub fn no_such_file(name: &str) -> String {
    format!("{name}: {}", std::io::Error::from_raw_os_error(2))
}

/// A path as this system writes it.
pub fn native(path: &str) -> String {
    path.replace('/', std::path::MAIN_SEPARATOR_STR)
}

pub fn output(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// `sig audit --json` on standard input.
pub fn audit(log: impl AsRef<[u8]>, flags: &[&str]) -> Output {
    Folder::new().pipe(log, &[&["audit", "--json"], flags].concat())
}

pub fn lines(values: &[Value]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}

/// One call with one result, again and again.
pub fn looping(count: usize) -> Vec<Value> {
    vec![json!({"tool": "shell", "args": {"command": "make"}, "result": "Nothing to be done for 'all'."}); count]
}

/// Calls that each show something new.
pub fn progressing(count: usize) -> Vec<Value> {
    (0..count).map(|page| json!({"tool": "read", "args": {"page": page}, "result": format!("page {page}")})).collect()
}

/// The calls at which a run got `action`.
pub fn calls_with(run: &Value, action: &str) -> Vec<u64> {
    let verdicts = run["verdicts"].as_array().unwrap().iter();
    verdicts.filter(|verdict| verdict["action"] == action).map(|verdict| verdict["call"].as_u64().unwrap()).collect()
}

/// Calls, results and rounds.
pub fn counts(run: &Value) -> [u64; 3] {
    ["calls", "results", "rounds"].map(|field| run[field].as_u64().unwrap())
}

/// A log as the page shows it: each result, an error after `!` and a missing one as `?`, with what lies between them.
pub fn story(log: impl AsRef<[u8]>) -> Vec<String> {
    let folder = Folder::new();
    let output = folder.pipe(log, &["audit", "--html", "page.html"]);
    assert!(output.status < 2, "{}", output.stderr);
    let mut story = Vec::new();
    for piece in folder.read("page.html").split("</aside>").filter(|piece| piece.contains("<aside>")) {
        story.extend(piece.contains(r#"class="compaction" title"#).then(|| "(compaction)".to_owned()));
        story.extend(piece.contains(r#"class="user" title"#).then(|| "(user)".to_owned()));
        let result = piece.rsplit("<h5>").next().unwrap();
        let text = result.split_once("<pre>\n").map_or("?", |(_, rest)| rest.split("</pre>").next().unwrap());
        story.push(format!("{}{text}", if result.starts_with("Error") { "!" } else { "" }));
    }
    story
}
