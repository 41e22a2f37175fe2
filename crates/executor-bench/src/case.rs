//! One contender on one workload.

use crate::harness::Metrics;
use crate::runner::jdk::Jdk;
use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;

pub struct Case {
    pub workload: String,
    pub contender: String,
    pub role: Role,
    pub program: Program,
}

/// Ordered as in the tables.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Ours,
    /// What somebody would use instead of ours.
    Peer,
    /// Does only part of the job. It shows what is possible, and is never the best peer.
    Floor,
}

/// What takes a sample.
pub enum Program {
    Rust(fn() -> Metrics),
    Java(Rc<Jdk>),
    /// Another build of the benchmark.
    Baseline(PathBuf),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Rust,
    Java,
}

impl Case {
    pub fn language(&self) -> Language {
        match self.program {
            Program::Rust(_) | Program::Baseline(_) => Language::Rust,
            Program::Java(_) => Language::Java,
        }
    }

    #[cfg(test)]
    pub fn stub(workload: &str, contender: &str, role: Role) -> Self {
        Self {
            workload: workload.to_owned(),
            contender: contender.to_owned(),
            role,
            program: Program::Rust(Metrics::new),
        }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.contender, self.workload)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ours => "ours",
            Self::Peer => "peer",
            Self::Floor => "floor",
        })
    }
}
