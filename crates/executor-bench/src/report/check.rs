//! The table of `--check`: each target beside what was measured.

use super::comparison::Comparison;
use super::format::number;
use super::targets::{Bar, Target};
use crate::case::Case;
use itertools::Itertools;

pub struct Verdict<'a> {
    pub target: &'static Target,
    ours: Option<f64>,
    best_peer: Option<(&'a Case, f64)>,
}

impl<'a> Verdict<'a> {
    pub fn new(target: &'static Target, comparisons: &[Comparison<'a>]) -> Self {
        let entrants = || comparisons.iter().flat_map(|it| &it.entrants);
        let judged = target.judged(entrants().map(|it| it.case));
        let ours = entrants().find(|it| judged.is_some_and(|case| std::ptr::eq(case, it.case)));
        let peers = entrants().filter(|it| target.counts_peer(it.case));
        let medians = peers.map(|it| Some((it.case, it.spread(target.unit)?.median)));
        // A peer that failed might have been the best, so the row is then undecided.
        let medians: Vec<_> = medians.collect::<Option<_>>().unwrap_or_default();
        Self {
            target,
            ours: ours.and_then(|it| Some(it.spread(target.unit)?.median)),
            best_peer: medians.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)),
        }
    }

    /// The row, and which of ours is judged where several are.
    pub fn name(&self) -> String {
        self.target.workload.to_owned() + &self.executor()
    }

    fn executor(&self) -> String {
        let name = |contender: &str| contender.replace("executor-", ", ");
        self.target.contender.map(name).unwrap_or_default()
    }

    pub fn ratio(&self) -> Option<f64> {
        Some(self.best_peer?.1 / self.ours?)
    }

    /// A row that was not measured does not hold.
    pub fn holds(&self) -> bool {
        match self.target.bar {
            Bar::AnyPeer(must, _) | Bar::Rayon(must, _) => {
                self.ratio().is_some_and(|ratio| ratio >= must)
            }
            Bar::RustPeer => self.ratio().is_some_and(|ratio| ratio >= 1.0),
            Bar::AtMost(limit) => self.ours.is_some_and(|ours| ours <= limit),
        }
    }

    fn row(&self) -> String {
        let (must, aim) = match self.target.bar {
            Bar::AnyPeer(must, aim) | Bar::Rayon(must, aim) => (must.to_string(), aim.to_string()),
            Bar::RustPeer => ("1".to_owned(), String::new()),
            Bar::AtMost(limit) => (format!("at most {limit:.1}"), String::new()),
        };
        let is_behind = self.ratio().is_some_and(|ratio| ratio < 1.0);
        let remarks = [(is_behind, "**behind**"), (!self.holds(), "target missed")];
        let cells = [
            format!("`{}`{}", self.target.workload, self.executor()),
            self.target.unit.replace("us", "µs"),
            self.ours.map(number).unwrap_or_default(),
            (self.best_peer.map(|it| full_name(&it.0.contender))).unwrap_or_default(),
            self.best_peer.map(|it| number(it.1)).unwrap_or_default(),
            self.ratio().map(number).unwrap_or_default(),
            must,
            aim,
            remarks.iter().filter(|it| it.0).map(|it| it.1).join(", "),
        ];
        format!("| {} |\n", cells.join(" | "))
    }
}

/// A peer as somebody who has not read the benchmark would know it.
fn full_name(contender: &str) -> String {
    let names = [
        ("jdk-fjp", "JDK `ForkJoinPool`"),
        ("jdk-tpe", "JDK `ThreadPoolExecutor`"),
        ("jdk-stpe", "JDK `ScheduledThreadPoolExecutor`"),
        ("jdk-then-apply", "JDK `CompletableFuture`"),
        ("jdk-virtual", "JDK virtual threads"),
        ("tokio-blocking", "tokio's `spawn_blocking`"),
        ("box-channel", "A channel of boxes"),
        ("mutex-heap", "A heap in a mutex"),
        ("futures-boxed", "Boxed `futures`"),
        ("futures-shared", "Shared `futures`"),
    ];
    let known = names.iter().find(|it| contender.starts_with(it.0));
    known.map_or(contender, |it| it.1).to_owned()
}

/// The table as `docs/performance.md` has it.
pub fn render(verdicts: &[Verdict]) -> String {
    let header = "| Row | Unit | Ours | Best peer | Theirs | Ratio | Target | Aim | |\n\
                  |---|---|--:|---|--:|--:|--:|--:|---|\n";
    header.to_owned() + &String::from_iter(verdicts.iter().map(Verdict::row))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Role::{Floor, Ours, Peer};
    use crate::report::comparison::Entrant;
    use crate::report::targets::{BUSY, QUIET, target};

    fn holds(bar: Bar, entrants: Vec<Entrant<'static>>) -> bool {
        let target = crate::harness::leak(target("run", "ns", bar));
        Verdict::new(target, &[Comparison { entrants }]).holds()
    }

    #[test]
    fn a_target_can_name_its_peer_and_which_of_ours_it_judges() {
        let target = crate::harness::leak(Target {
            contender: Some("executor-second"),
            ..target("run", "ns", Bar::Rayon(0.95, 1.2))
        });
        let entrants = vec![
            Entrant::stub("executor-first", Ours, &[1.0]),
            Entrant::stub("executor-second", Ours, &[10.0]),
            Entrant::stub("faster", Peer, &[2.0]),
            Entrant::stub("rayon", Peer, &[9.0]),
        ];
        assert_eq!(
            Verdict::new(target, &[Comparison { entrants }]).row(),
            "| `run`, second | ns | 10.0 | rayon | 9.00 | 0.90 | 0.95 | 1.2 | **behind**, target missed |\n"
        );
    }

    #[test]
    fn a_ratio_must_reach_the_threshold_against_the_best_peer() {
        let field = |best| {
            let others = [(Peer, 90.0), (Peer, best), (Floor, 1.0), (Ours, 10.0)];
            others
                .map(|(role, ns)| Entrant::stub("any", role, &[ns]))
                .into()
        };
        assert!(holds(Bar::AnyPeer(3.0, 5.0), field(30.0)));
        assert!(!holds(Bar::AnyPeer(3.0, 5.0), field(29.0)));
        assert!(!holds(Bar::RustPeer, field(9.0)));
        assert!(holds(Bar::AtMost(10.0), field(9.0)));
        assert!(!holds(Bar::AtMost(9.0), field(30.0)));
    }

    #[test]
    fn a_row_with_a_failed_peer_or_none_is_missed() {
        let entrant = |role, ns| Entrant::stub("any", role, &[ns]);
        let mut failed = entrant(Peer, 1.0);
        failed.samples = None;
        let field = vec![entrant(Ours, 1.0), entrant(Peer, 9.0), failed];
        assert!(!holds(Bar::RustPeer, field));
        assert!(!holds(Bar::RustPeer, vec![entrant(Ours, 1.0)]));
        assert!(QUIET.iter().all(|it| !Verdict::new(it, &[]).holds()));
    }

    #[test]
    fn the_chart_shows_each_row_with_its_ratio() {
        let verdict = |(target, theirs)| Verdict {
            target,
            ours: Some(10.0),
            best_peer: Some((Entrant::stub("any", Peer, &[]).case, theirs)),
        };
        let verdicts = Vec::from_iter(QUIET.iter().zip([37.0, 4.3]).map(verdict));
        let file = tempfile::NamedTempFile::new().unwrap();
        crate::report::chart::draw(&verdicts, file.path()).unwrap();
        let picture = std::fs::read_to_string(file.path()).unwrap();
        for text in ["execute-1p", "3.70", "execute-4p", "0.43"] {
            assert!(picture.contains(text), "{text}");
        }
    }

    #[test]
    fn we_enter_every_row_that_has_a_target() {
        let cases = crate::contenders::all();
        for target in QUIET.iter().chain(BUSY) {
            assert!(target.judged(&cases).is_some(), "{}", target.workload);
        }
    }
}
