//! The page never shows as current what it could not read.

use crate::driver::Browser;
use crate::operator::{IO, PLOTS};
use crate::program::Program;

/// Timers fire in the order in which they are due, so a busy machine does not change the outcome.
#[track_caller]
fn assert_stale_within_3_seconds(browser: &Browser) {
    let seen = browser.run(
        "await new Promise((done) => setTimeout(done, 3000));
         scrollTo(0, document.body.scrollHeight);
         return {
             status: $('#status').textContent.slice(0, 8),
             is_in_view: scrollY > 0 && $('header').getBoundingClientRect().top === 0,
             is_grey: $$('#pools, #figures, #charts, #running, #events, .fields').every((it) =>
                 getComputedStyle(it.closest('.reading, .fields')).filter === 'grayscale(1)'),
             is_dated: $$('.as-of').every((it) => it.textContent.startsWith('Stale: as of')),
         };",
    );
    let wanted = serde_json::json!({ "status": "Not live", "is_in_view": true, "is_grey": true, "is_dated": true });
    assert_eq!(seen, wanted);
}

/// Waits until a chart's line has gaps between that many stretches.
fn await_stretches(browser: &Browser, stretches: usize) {
    let starts = "(it, at, all) => it !== null && (all[at - 1] ?? null) === null";
    browser.await_true(&format!(
        "{PLOTS}[0].data[1].filter({starts}).length >= {stretches}"
    ));
    assert_eq!(
        browser.run(&format!("return {PLOTS}[0].series[1].spanGaps")),
        false
    );
}

#[test]
fn a_frozen_program_is_stale_at_once_and_leaves_a_gap() {
    let mut program = Program::start(IO);
    let browser = Browser::on(&program);
    browser.fill("#token", "secret");
    await_stretches(&browser, 1);
    browser.set("max_threads", "2");
    browser.delay_change();
    browser.submit();
    program.freeze();
    assert_stale_within_3_seconds(&browser);
    browser.await_text("#status", "does not answer");

    program.thaw();
    browser.release_change();
    browser.await_text("output", "Applied");
    await_stretches(&browser, 2);
    browser.await_texts(".as-of:not(:empty), #restarted", &[]);

    // A change whose answer never comes is not called failed.
    browser.set("max_threads", "3");
    browser.delay_change();
    browser.submit();
    program.kill();
    browser.release_change();
    browser.await_text("output", "It is not known whether the change was applied");
    browser.assert_no_errors();
}

#[test]
fn a_stopped_program_is_stale_and_a_restart_takes_back_what_was_applied() {
    let mut program = Program::start(IO);
    let browser = Browser::on(&program);
    browser.fill("#token", "secret");
    await_stretches(&browser, 1);
    browser.set("queue_capacity", "99");
    browser.apply("Applied");
    program.kill();
    assert_stale_within_3_seconds(&browser);
    browser.await_text("#status", "cannot be reached");
    assert_eq!(browser.texts("output"), [""; 0]);

    program.restart();
    browser.await_text("output", "restarted, and your change is gone");
    browser.await_text("#restarted", "The program restarted");
    browser.await_texts("[name=queue_capacity] input", &["4"]);
    await_stretches(&browser, 2);

    browser.set("queue_capacity", "5");
    program.freeze();
    browser.await_text("#status", "Not live");
    browser.click("[type=submit]");
    browser.await_text("output", "Not applied: the page is not live");
    program.thaw();
    program.assert_has("io", &["queue_capacity = 4"]);
    browser.assert_no_errors();
}
