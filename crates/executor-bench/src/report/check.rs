//! The table of `--check`: each target beside what was measured.

use super::comparison::Comparison;
use super::format::{self, ABSENT, number};
use super::targets::{Bar, TARGETS, Target};
use crate::case::{Case, Language};

pub struct Verdict<'a> {
    pub target: &'static Target,
    ours: Option<f64>,
    best_peer: Option<(&'a Case, f64)>,
}

pub fn judge<'a>(comparisons: &[Comparison<'a>]) -> Vec<Verdict<'a>> {
    let verdict = |target| Verdict::new(target, comparisons);
    TARGETS.iter().map(verdict).collect()
}

impl<'a> Verdict<'a> {
    fn new(target: &'static Target, comparisons: &[Comparison<'a>]) -> Self {
        let comparison = comparisons
            .iter()
            .find(|it| it.workload() == target.workload);
        let languages: &[Language] = match target.bar {
            Bar::AnyPeer(..) => &[Language::Rust, Language::Java],
            Bar::RustPeer => &[Language::Rust],
            Bar::AtMost(_) => &[],
        };
        // A peer that failed might have been the best, so the row is then undecided.
        let complete = comparison.filter(|it| !it.has_failed_peer());
        let peers = (languages.iter()).filter_map(|&it| complete?.best_peer(target.unit, it));
        Self {
            target,
            ours: comparison.and_then(|it| it.our_median(target.unit)),
            best_peer: peers.min_by(|a, b| a.1.total_cmp(&b.1)),
        }
    }

    pub fn ratio(&self) -> Option<f64> {
        Some(self.best_peer?.1 / self.ours?)
    }

    /// A row that was not measured does not hold.
    pub fn holds(&self) -> bool {
        match self.target.bar {
            Bar::AnyPeer(must, _) => self.ratio().is_some_and(|ratio| ratio >= must),
            Bar::RustPeer => self.ratio().is_some_and(|ratio| ratio >= 1.0),
            Bar::AtMost(limit) => self.ours.is_some_and(|ours| ours <= limit),
        }
    }

    fn row(&self) -> [String; 9] {
        let absent = || ABSENT.to_owned();
        let (must, aim) = match self.target.bar {
            Bar::AnyPeer(must, aim) => (must.to_string(), aim.to_string()),
            Bar::RustPeer => ("1".to_owned(), absent()),
            Bar::AtMost(limit) => (format!("ours <= {limit:.1}"), absent()),
        };
        [
            self.target.workload.to_owned(),
            self.target.unit.to_owned(),
            self.ours.map_or_else(absent, number),
            (self.best_peer).map_or_else(absent, |(peer, _)| peer.contender.clone()),
            (self.best_peer).map_or_else(absent, |(_, median)| number(median)),
            self.ratio().map_or_else(absent, number),
            must,
            aim,
            if self.holds() { "holds" } else { "MISSED" }.to_owned(),
        ]
    }
}

pub fn render(verdicts: &[Verdict]) -> String {
    let header = [
        "row",
        "unit",
        "ours",
        "best peer",
        "theirs",
        "ratio",
        "must",
        "aim",
        "verdict",
    ];
    let mut table = format::table(&header, &[2, 4, 5, 6, 7]);
    table.add_rows(verdicts.iter().map(Verdict::row));
    format!("Targets\n\n{table}\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Role::{Floor, Ours, Peer};
    use crate::report::comparison::Entrant;

    fn holds(bar: Bar, entrants: Vec<Entrant<'static>>) -> bool {
        let (workload, unit) = ("run", "ns");
        let target = crate::harness::leak(Target {
            workload,
            unit,
            bar,
        });
        Verdict::new(target, &[Comparison { entrants }]).holds()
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
        assert!(judge(&[]).iter().all(|verdict| !verdict.holds()));
    }

    #[test]
    fn the_chart_shows_each_row_with_its_ratio() {
        let verdict = |(target, theirs)| Verdict {
            target,
            ours: Some(10.0),
            best_peer: Some((Entrant::stub("any", Peer, &[]).case, theirs)),
        };
        let verdicts = Vec::from_iter(TARGETS.iter().zip([37.0, 4.3]).map(verdict));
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
        for Target { workload, .. } in TARGETS {
            let is_ours = |case: &Case| case.workload == *workload && case.role == Ours;
            assert!(cases.iter().any(is_ours), "{workload}");
        }
    }
}
