//! `sig hook`: the guard, live inside a harness that runs a command at each of its events.
//!
//! `run` takes one event. It is read by `event`, sent by `session` to the right agent's `conversation`, and answered
//! by `reply`. Between two events, all that is known lies in the `store`. `install` and `status` are for the user.

mod conversation;
mod event;
mod install;
mod journal;
mod ledger;
mod protocol;
mod reply;
mod run;
mod session;
mod settings;
mod status;
mod store;

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};

use protocol::HarnessName;
pub use run::run_from;

#[derive(Subcommand)]
pub enum Hook {
    /// Add the guard to a harness's settings
    Install {
        #[command(flatten)]
        target: Target,
        /// The guard's options, as for `sig audit --config`; the file is read at every event
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
    },
    /// Take the guard out of a harness's settings
    Uninstall(Target),
    /// Show where the guard is installed, and what it has done lately
    Status,
    /// Answer one event on standard input; the harness runs this, and it always exits with 0
    Run(run::Run),
}

#[derive(Args)]
pub struct Target {
    harness: HarnessName,
    /// Change the settings of the project in the current folder, in place of the user's
    #[arg(long)]
    project: bool,
    /// Print the settings as they would be, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Hook {
    /// `script` is the file that was run, if an interpreter runs this command.
    pub fn execute(&self, script: Option<&Path>) -> anyhow::Result<u8> {
        match self {
            Self::Install { target, config } => install::install(target, config.as_deref(), script)?,
            Self::Uninstall(target) => install::uninstall(target)?,
            Self::Status => status::show()?,
            Self::Run(_) => unreachable!("`run_from` gets these arguments, since it must survive bad ones"),
        }
        Ok(0)
    }
}
