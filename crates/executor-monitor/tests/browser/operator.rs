//! What an operator does on the page.

use crate::driver::Browser;
use crate::program::Program;

/// A pool with one thread and room for four tasks.
pub(crate) const IO: &str = "[pools.io]\nthreads = 1\nqueue_capacity = 4\n";

/// The charts, in the page's script.
pub(crate) const PLOTS: &str = "uPlot.sync('pool').plots";

/// The selector of a setting's controls. `part` is `input`, `select`, or something narrower.
pub(crate) fn field(key: &str, part: &str) -> String {
    format!("[name='{key}'] {part}")
}

impl Browser {
    /// Opens the console, and waits for its first pool.
    pub(crate) fn on(program: &Program) -> Self {
        let browser = Self::start();
        browser.visit(program);
        browser.await_text("form", "Apply");
        browser
    }

    pub(crate) fn visit(&self, program: &Program) {
        self.open(&format!("http://{}/", program.address));
        self.await_texts("#status", &["Live"]);
    }

    #[track_caller]
    pub(crate) fn set(&self, key: &str, text: &str) {
        self.fill(&field(key, "input"), text);
    }

    #[track_caller]
    pub(crate) fn choose(&self, key: &str, choice: &str) {
        self.click(&field(key, &format!("option[value='{choice}']")));
    }

    /// Applies the form. The page refuses while it is not live, which a busy machine can cause.
    #[track_caller]
    pub(crate) fn apply(&self, answer: &str) {
        self.submit();
        self.await_text("output", answer);
    }

    pub(crate) fn submit(&self) {
        self.await_true(
            "$('#status').textContent === 'Live'
                && ($('[type=submit]').click(), !$('output').textContent.includes('not live'))",
        );
    }

    /// Keeps the next change from leaving the browser until [`Self::release_change`].
    pub(crate) fn delay_change(&self) {
        self.run(
            "const real = fetch, gate = new Promise((open) => { window.release = open; });
             window.fetch = (url, options) => {
                 if (options.method !== 'PATCH') return real(url, options);
                 window.fetch = real;
                 return gate.then(() => real(url, { ...options, signal: null }));
             };",
        );
    }

    pub(crate) fn release_change(&self) {
        self.run("release()");
    }
}
