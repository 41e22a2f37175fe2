//! Times `xtask/peers/benchmark.rs`, built once on rayon's own core and once on the stand-in.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use toml::toml;
use xshell::cmd;

use super::folder::Folder;
use super::suites::RAYON_VERSION;

/// The two builds take turns this often, and each row's median counts.
const ROUNDS: usize = 7;
/// The targets for rayon's time divided by ours.
const LEAST_ROW: f64 = 0.9;
const LEAST_MEAN: f64 = 1.2;

pub(super) fn run(folder: &Folder<'_>, is_busy: bool) -> Result<()> {
    let programs = [build(folder, false)?, build(folder, true)?];
    let mut rows: BTreeMap<String, [Vec<f64>; 2]> = BTreeMap::new();
    for round in 0..ROUNDS {
        for side in [round % 2, 1 - round % 2] {
            let (program, busy) = (&programs[side], is_busy.then_some("--busy"));
            for line in cmd!(folder.workspace.shell, "{program} {busy...}")
                .read()?
                .lines()
            {
                let (row, micros) = line.split_once(' ').context("a line has no time")?;
                rows.entry(row.into()).or_default()[side].push(micros.parse()?);
            }
        }
    }
    println!(
        "{:<12} {:>10} {:>10} {:>7}",
        "", "rayon, µs", "ours, µs", "ratio"
    );
    let mut ratios = Vec::new();
    for (row, samples) in rows {
        let [theirs, ours] = samples.map(median);
        println!(
            "{row:<12} {theirs:>10.2} {ours:>10.2} {:>7.2}",
            theirs / ours
        );
        ratios.push((row, theirs / ours));
    }
    println!("{:<34} {:>7.2}", "geometric mean", geometric_mean(&ratios));
    check(&ratios)
}

fn build(folder: &Folder<'_>, is_patched: bool) -> Result<PathBuf> {
    let name = if is_patched { "on-ours" } else { "on-rayon" };
    let mut manifest = toml! {
        [package]
        name = name
        edition = "2024"

        [dependencies]
        rayon = (format!("={RAYON_VERSION}"))
    };
    if is_patched {
        manifest.extend(folder.patch()?);
    }
    let shell = &folder.workspace.shell;
    let program = shell.read_binary_file("xtask/peers/benchmark.rs")?;
    let manifest = folder.write(name, manifest, [("src/main.rs".into(), program)].into())?;
    let is_ours = folder.uses_stand_in(&manifest)?;
    ensure!(is_ours == is_patched, "{name} has the wrong rayon-core");
    let target_dir = folder.target_dir();
    cmd!(
        shell,
        "cargo build --quiet --release --manifest-path {manifest} --target-dir {target_dir}"
    )
    .quiet()
    .run()?;
    Ok(target_dir.join(format!("release/{name}{EXE_SUFFIX}")))
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn geometric_mean(ratios: &[(String, f64)]) -> f64 {
    let logarithms = ratios.iter().map(|(_, ratio)| ratio.ln());
    (logarithms.sum::<f64>() / ratios.len() as f64).exp()
}

fn check(ratios: &[(String, f64)]) -> Result<()> {
    let slow = ratios.iter().filter(|(_, ratio)| *ratio < LEAST_ROW);
    let slow = Vec::from_iter(slow.map(|(row, _)| row.as_str())).join(", ");
    ensure!(
        slow.is_empty(),
        "below {LEAST_ROW} of rayon's speed: {slow}"
    );
    let mean = geometric_mean(ratios);
    ensure!(
        mean >= LEAST_MEAN,
        "the geometric mean is below {LEAST_MEAN}"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::check;

    #[test]
    fn one_slow_row_fails_and_so_does_a_low_mean() {
        let passes = |ratios: [f64; 2]| check(&ratios.map(|it| ("row".into(), it))).is_ok();
        assert!(passes([0.9, 2.0]));
        assert!(!passes([0.89, 9.0]));
        assert!(!passes([1.0, 1.4]));
    }
}
