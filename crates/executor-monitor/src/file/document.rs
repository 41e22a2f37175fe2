//! From bytes to settings.

use super::FileError;
use crate::settings::Origin;
use crate::{Settings, Thresholds};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use toml::de::{DeTable, DeValue};

const VERSION: i64 = 1;
const MAX_BYTES: u64 = 1 << 20;
const MAX_POOLS: usize = 1024;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Content {
    #[serde(rename = "version")]
    _version: i64,
    pub(super) alarms: Thresholds,
    pub(super) pools: BTreeMap<String, Settings>,
}

/// A file that has been parsed, with its text for pointing at lines.
#[derive(Default)]
pub(super) struct Document {
    pub(super) content: Content,
    path: PathBuf,
    text: String,
}

/// It opens `path` anew, and so follows a rename or a swapped link.
pub(super) fn read(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    match read.map_err(|cause| format!("cannot be read: {cause}"))? as u64 {
        ..=MAX_BYTES => Ok(bytes),
        _ => Err(format!("is larger than the limit of {MAX_BYTES} bytes")),
    }
}

impl Document {
    pub(super) fn parse(path: &Path, bytes: &[u8]) -> Result<Self, FileError> {
        // A byte order mark overrides UTF-8. Other bytes are replaced, which is harmless in comments.
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let mut document = Self {
            content: Content::default(),
            path: path.to_owned(),
            // TOML has no lone CR, so one can only be meant as the end of a line.
            text: text.replace("\r\n", "\n").replace('\r', "\n"),
        };
        document.content = document.parse_content()?;
        Ok(document)
    }

    fn parse_content(&self) -> Result<Content, FileError> {
        const ENCODINGS: &str = "save the file as UTF-8, or as UTF-16 with a byte order mark";
        if let Some(offset) = self.text.find('\0') {
            return Err(self.error_at(Some(offset), format!("a NUL character; {ENCODINGS}")));
        }
        // More likely a write that failed or is slow than a wish to undo every setting.
        if self.text.trim().is_empty() {
            let cause = format!("is empty; a file with no settings has `version = {VERSION}`");
            return Err(self.error_at(None, cause));
        }
        let locate = |error: toml::de::Error| {
            self.error_at(error.span().map(|it| it.start), error.message())
        };
        let root = DeTable::parse(&self.text).map_err(|error| self.syntax_error(&error))?;
        // First, since the keys of a later version would be unknown here.
        let is_ours = |it: &DeValue<'_>| {
            it.as_integer()
                .is_some_and(|it| it.as_str().parse() == Ok(VERSION))
        };
        if let Some(version) = root
            .get_ref()
            .get("version")
            .filter(|it| !is_ours(it.get_ref()))
        {
            let cause = format!(
                "this release reads only version {VERSION} of the format: `version = {VERSION}`"
            );
            return Err(self.error_at(Some(version.span().start), cause));
        }
        let content = Content::deserialize(toml::Deserializer::from(root)).map_err(locate)?;

        (content.alarms.validate())
            .map_err(|cause| self.error_in(&["alarms"], cause.to_string()))?;
        if let Some(name) = content.pools.keys().nth(MAX_POOLS) {
            return Err(self.error_in_pool(name, format!("the limit is {MAX_POOLS} pools")));
        }
        for (name, section) in &content.pools {
            if name.contains(char::REPLACEMENT_CHARACTER) {
                return Err(self.error_in_pool(name, format!("the name is not UTF-8; {ENCODINGS}")));
            }
            // What needs no pool is checked now, also for one that will be registered later.
            let checked = section
                .alarms
                .validate()
                .and(section.clone().expanded().map(drop));
            checked.map_err(|cause| self.error_in_pool(name, cause))?;
        }
        Ok(content)
    }

    /// Text that is pasted from a web page has no-break spaces, which no editor shows.
    fn syntax_error(&self, error: &toml::de::Error) -> FileError {
        let offset = error.span().map(|it| it.start);
        let line = offset.and_then(|offset| self.text.lines().nth(self.lines_before(offset)));
        let hint = match line.is_some_and(|line| line.contains('\u{a0}')) {
            true => "; the line has a no-break space, which TOML does not take for a space",
            false => "",
        };
        self.error_at(offset, format!("{}{hint}", error.message()))
    }

    /// Whether the table of that name means the same here and in `other`.
    pub(super) fn agrees_on(&self, name: &str, other: &Self) -> bool {
        let meaning = |document: &Self| -> Option<(String, Option<Origin>)> {
            let section = document.content.pools.get(name)?;
            Some((section.to_string(), section.kind))
        };
        meaning(self) == meaning(other)
    }

    pub(super) fn error_in_pool(&self, name: &str, cause: impl fmt::Display) -> FileError {
        let cause = cause.to_string();
        self.error_at(
            self.find(&["pools", name], &cause),
            format!("pool {name:?}: {cause}"),
        )
    }

    fn error_in(&self, table: &[&str], cause: String) -> FileError {
        self.error_at(self.find(table, &cause), cause)
    }

    /// The offset of the key in `table` that `cause` names first, or else of the table.
    fn find(&self, table: &[&str], cause: &str) -> Option<usize> {
        let root = DeValue::Table(DeTable::parse(&self.text).ok()?.into_inner());
        let (last, outer) = table.split_last()?;
        let outer = outer
            .iter()
            .try_fold(&root, |it, key| Some(it.get(key)?.get_ref()))?;
        let table = outer.get(last)?;
        let tables = [Some(table), table.get_ref().get("alarms")]
            .into_iter()
            .flatten();
        let keys = tables
            .filter_map(|it| it.get_ref().as_table())
            .flat_map(|it| it.keys());
        let named = keys.filter_map(|key| Some((mention(key.get_ref(), cause)?, key.span().start)));
        Some(named.min().map_or(table.span().start, |(_, offset)| offset))
    }

    fn error_at(&self, offset: Option<usize>, cause: impl fmt::Display) -> FileError {
        let line = offset.map(|offset| self.lines_before(offset) + 1);
        FileError::new(&self.path, line, cause)
    }

    fn lines_before(&self, offset: usize) -> usize {
        let before = self.text.bytes().take(offset);
        before.filter(|&byte| byte == b'\n').count()
    }
}

/// Where `cause` speaks of `key`: by its name, or by the word that pools and queues have for it.
fn mention(key: &str, cause: &str) -> Option<usize> {
    cause.find(key).or_else(|| match key {
        "threads" | "core_threads" | "max_threads" => cause.find("parallelism"),
        "queue_capacity" => cause.find("capacity"),
        _ => None,
    })
}
