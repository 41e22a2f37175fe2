//! Comparing the executors with the JDK on fresh scenarios.

use super::Jdk;
use crate::walk::scenario_name;
use crate::{generate, replay};
use anyhow::{Result, bail, ensure};
use std::io::Write;

/// The oracle's timed scenarios sleep side by side, so a large batch is hardly slower than a small
/// one. A difference is reported at the end of its batch.
const BATCH: usize = 1000;

impl Jdk {
    /// Runs the first `count` scenarios of [`generate`] on the JDK and on the executors.
    ///
    /// If they differ it fails, having written the scenario up to that step as a scenario file.
    pub fn diff(&self, seed: u64, count: usize, mut output: impl Write) -> Result<()> {
        let version = &self.version;
        writeln!(
            output,
            "# Running {count} scenarios of seed {seed} on JDK {version} and on us"
        )?;
        let mut scenarios = generate(seed);
        let (mut done, mut steps) = (0, 0);
        while done < count {
            let size = BATCH.min(count - done);
            let batch: String = scenarios.by_ref().take(size).collect::<Result<_>>()?;
            let jdk = self.run(batch.as_bytes())?;
            let mut ours = Vec::new();
            let our_ending = replay(&batch, &mut ours);
            let ours = String::from_utf8(ours)?;

            // A difference can make a later step impossible, so it comes before a failure.
            if let Some(difference) = first_difference(&jdk.text, &ours) {
                write!(output, "\n{difference}")?;
                bail!("the executors differ from the JDK");
            }
            jdk.ending?;
            our_ending?;
            ensure!(jdk.text == ours, "the oracle's output has the wrong length");
            done += size;
            steps += ours.lines().filter(|line| line.starts_with("= ")).count();
            writeln!(
                output,
                "# {done} scenarios agree, in all their {steps} steps"
            )?;
        }
        Ok(())
    }
}

fn first_difference(jdk: &str, ours: &str) -> Option<String> {
    let mut scenario = String::new();
    for (jdk, ours) in jdk.lines().zip(ours.lines()) {
        if jdk != ours {
            return Some(format!("{scenario}# JDK:  {jdk}\n# ours: {ours}\n"));
        }
        if scenario_name(jdk).is_some() {
            scenario.clear();
        }
        scenario.extend([jdk, "\n"]);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::first_difference;

    const JDK: &str = "scenario a\nstages\n\nscenario b\nstages\nnew a\n= ok | a=pending\n\
                       cancel a\n= true | a=cancelled\ncancel a\n= false | a=cancelled\n";

    #[test]
    fn a_difference_comes_with_its_own_scenario_up_to_that_step() {
        let expected = "scenario b\nstages\nnew a\n= ok | a=pending\ncancel a\n\
                        # JDK:  = true | a=cancelled\n# ours: = true | a=0\n";
        let ours = JDK.replace("cancelled", "0");
        assert_eq!(first_difference(JDK, &ours).as_deref(), Some(expected));
        assert_eq!(first_difference(JDK, JDK), None);
    }
}
