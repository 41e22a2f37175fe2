//! Reading the words of one line.

use anyhow::{Context, Result, anyhow, bail};
use std::collections::VecDeque;
use std::fmt;

/// The words that nobody has taken yet. Whatever is left at the [`end`](Self::end) is a mistake.
#[derive(Clone)]
pub(crate) struct Words<'a>(VecDeque<&'a str>);

/// One word, and what it stands for, so that a complaint can name both.
#[derive(Clone, Copy)]
pub(crate) struct Word<'a> {
    pub(crate) text: &'a str,
    meaning: &'static str,
}

impl<'a> Words<'a> {
    pub(crate) fn of(line: &'a str) -> Self {
        Self(line.split_whitespace().collect())
    }

    /// Takes the next word, which must be there.
    pub(crate) fn word(&mut self, meaning: &'static str) -> Result<Word<'a>> {
        let text = self
            .next()
            .with_context(|| format!("{meaning} is missing"))?;
        Ok(Word { text, meaning })
    }

    /// Takes the value of `key=VALUE`, which must be there.
    pub(crate) fn setting(&mut self, key: &'static str) -> Result<Word<'a>> {
        (self.option(key)).with_context(|| format!("`{key}=` is missing"))
    }

    /// Takes the value of `key=VALUE`, wherever it stands.
    pub(crate) fn option(&mut self, key: &'static str) -> Option<Word<'a>> {
        let text = self.take(|word| word.strip_prefix(key)?.strip_prefix('='))?;
        Some(Word { text, meaning: key })
    }

    /// Takes the word `name`, wherever it stands, and says whether it was there.
    pub(crate) fn flag(&mut self, name: &str) -> bool {
        self.take(|word| (word == name).then_some(word)).is_some()
    }

    pub(crate) fn end(mut self) -> Result<()> {
        match self.next() {
            Some(word) => bail!("unexpected word {word:?}"),
            None => Ok(()),
        }
    }

    fn take(&mut self, pick: impl Fn(&'a str) -> Option<&'a str>) -> Option<&'a str> {
        let index = self.0.iter().position(|word| pick(word).is_some())?;
        self.0.remove(index).and_then(pick)
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        self.0.pop_front()
    }
}

impl fmt::Display for Words<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from(self.0.clone()).join(" "))
    }
}

impl Word<'_> {
    /// The largest number of the format: the JDK reads each into an `int`.
    const MAX: u32 = i32::MAX.cast_unsigned();

    pub(crate) fn number(self) -> Result<u32> {
        self.number_up_to(Self::MAX)
    }

    pub(crate) fn number_up_to(self, most: u32) -> Result<u32> {
        let number = self.text.parse().ok().filter(|&number| number <= most);
        number.ok_or_else(|| self.is_not(format_args!("a whole number from 0 to {most}")))
    }

    pub(crate) fn size(self) -> Result<usize> {
        Ok(self.number()?.try_into()?)
    }

    pub(crate) fn yes_or_no(self) -> Result<bool> {
        match self.text {
            "yes" => Ok(true),
            "no" => Ok(false),
            _ => Err(self.is_not("yes or no")),
        }
    }

    /// The rest of the word, if it starts with `prefix`.
    pub(crate) fn after(self, prefix: &str, meaning: &'static str) -> Option<Self> {
        let text = self.text.strip_prefix(prefix)?;
        Some(Self { text, meaning })
    }

    /// The complaint that this word is not what it should be.
    pub(crate) fn is_not(self, expected: impl fmt::Display) -> anyhow::Error {
        anyhow!("{} must be {expected}, not {:?}", self.meaning, self.text)
    }
}
