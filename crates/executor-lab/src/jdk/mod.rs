//! Running scenarios on the JDK, with the oracle in `java/`.

mod diff;

use crate::replay;
use anyhow::{Context, Result, anyhow, bail};
use std::io::Write;
use std::process::Command;
use tempfile::NamedTempFile;

const OLDEST_RELEASE: u32 = 25;
const ORACLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/java/Oracle.java");

/// The JDK whose `java` is first on `PATH`.
///
/// ```no_run
/// let jdk = executor_lab::Jdk::find()?;
/// jdk.record("scenario a\nstages\nnew a\n", std::io::stdout())?;
/// # Ok::<(), anyhow::Error>(())
/// ```
#[derive(Debug)]
pub struct Jdk {
    version: String,
}

/// What the oracle printed, and why it stopped early if it did.
struct Recording {
    text: String,
    ending: Result<()>,
}

impl Jdk {
    /// The error says how to get one that is new enough.
    pub fn find() -> Result<Self> {
        let problem = match Self::compiler_version() {
            Ok(version) if release(&version) >= Some(OLDEST_RELEASE) => {
                return Ok(Self { version });
            }
            Ok(version) => format!("`java` is version {version}"),
            Err(problem) => format!("{problem:#}"),
        };
        bail!(
            "this needs JDK {OLDEST_RELEASE} or later, and {problem}.\n\
             Install one, and put its bin directory first on PATH. For example:\n  \
             micromamba create --name jdk --channel conda-forge openjdk={OLDEST_RELEASE}\n  \
             micromamba activate jdk\n\
             There are installers for every platform at https://adoptium.net."
        )
    }

    /// The oracle is launched from source, so a runtime without the compiler will not do.
    fn compiler_version() -> Result<String> {
        let modules = Command::new("java").arg("--list-modules").output();
        let modules = modules.context("`java` cannot be started")?.stdout;
        let modules = String::from_utf8_lossy(&modules);
        let version = modules
            .lines()
            .find_map(|module| module.strip_prefix("jdk.compiler@"));
        Ok(version
            .context("`java` lists no compiler module")?
            .to_owned())
    }

    /// Copies `text` to `output`, with what the JDK does in place of the recorded observations.
    pub fn record(&self, text: &str, mut output: impl Write) -> Result<()> {
        // The oracle reads only the clean form, and knows no line numbers to complain with.
        let mut clean = Vec::new();
        replay(text, &mut clean)?;
        let Recording { text, ending } = self.run(&clean)?;
        output.write_all(text.as_bytes())?;
        ending
    }

    fn run(&self, scenarios: &[u8]) -> Result<Recording> {
        let mut file = NamedTempFile::new()?;
        file.write_all(scenarios)?;
        let mut java = Command::new("java");
        // The JVM's own warnings go to standard output by default.
        java.args([
            "-Xlog:disable",
            "-Xlog:all=warning:stderr",
            "-Dstdout.encoding=UTF-8",
        ]);
        let output = (java.arg(ORACLE).arg(file.path()).output()).context("cannot start `java`")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        Ok(Recording {
            text: String::from_utf8(output.stdout)?,
            ending: match output.status.success() {
                true => Ok(()),
                false => Err(anyhow!(
                    "the oracle failed ({}): {}",
                    output.status,
                    complaint.trim()
                )),
            },
        })
    }
}

/// A version is like `25.0.1` or `26-ea`.
fn release(version: &str) -> Option<u32> {
    version
        .split(|it: char| !it.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}
