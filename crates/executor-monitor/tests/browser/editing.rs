//! The page changes only what the operator meant to change.

use crate::driver::Browser;
use crate::operator::{IO, field};
use crate::program::Program;

#[test]
fn what_is_typed_is_applied_exactly_or_refused_with_its_cause() {
    let mut program = Program::start(IO);
    let browser = Browser::on(&program);
    browser.set("core_threads", "3");
    browser.apply("enter the token");
    browser.fill("#token", "“secret”");
    browser.await_text("#token-hint", "It contains a curly quote (“)");
    browser.apply("the token is wrong");
    browser.fill("#token", "secret");
    browser.apply("core_threads (3) is above max_threads (1)");

    for typed in ["1.000", "1,000", "1 000", "1e3", "-5", "0x10", "2.5"] {
        browser.set("queue_capacity", typed);
        browser.apply("queue capacity needs another value");
        browser.await_text(&field("queue_capacity", ".alarm"), "Type digits only");
    }
    browser.set("queue_capacity", " 1000 ");
    browser.set("keep_alive", "1.500");
    browser.apply("keep alive needs another value");
    browser.await_text(&field("keep_alive", ".alarm"), "could be 1500 or 1.5");
    program.assert_has("io", &["core_threads = 1", "queue_capacity = 4"]);

    browser.set("keep_alive", "1,5");
    browser.set("max_threads", "37");
    browser.choose("rejection_policy", "block_for");
    browser.set("rejection_policy", "250");
    browser.choose("rejection_policy", "ms");
    browser.click("summary");
    browser.choose("alarms.stall", "off");
    browser.set("alarms.queue_fill", "55");
    browser.apply("Applied at");
    program.assert_has(
        "io",
        &[
            "core_threads = 3",
            "max_threads = 37",
            "queue_capacity = 1000",
            "keep_alive = \"1m 30s\"",
            "rejection_policy = { block_for = \"250ms\" }",
            "alarms.stall = \"off\"",
            "alarms.queue_fill = 0.55",
        ],
    );
    assert_eq!(
        browser.texts(&field("keep_alive", ":is(input, select)")),
        ["90", "s"]
    );
    browser.await_text("#changes tr", "queue capacity41000http");

    // Self-sizing is a choice, and turning it off brings the sizes back.
    browser.choose("self_sizing", "on");
    browser.apply("self sizing needs another value");
    browser.await_text(&field("self_sizing", ".alarm"), "such as 2 and 64");
    browser.fill(&field("self_sizing", "[placeholder=fewest]"), "1");
    browser.fill(&field("self_sizing", "[placeholder=most]"), "2");
    browser.apply("self sizing is 1 to 2 threads");
    browser.choose("self_sizing", "off");
    browser.apply("self sizing is off");
    program.assert_has("io", &["core_threads = 3", "max_threads = 37"]);

    browser.set("max_threads", "5");
    browser.click("[name=discard]");
    assert_eq!(browser.texts(&field("max_threads", "input")), ["37"]);
    browser.click("[name=restore]");
    browser.apply("Applied at");
    assert_eq!(
        program.ask("settings", "io", ()),
        Program::start(IO).ask("settings", "io", ())
    );
    browser.assert_no_errors();
}

#[test]
fn nobody_elses_change_is_undone_and_no_typing_is_lost() {
    let mut program = Program::start(IO);
    let file = |capacity: u32| format!("[pools.io]\nthreads = 1\nqueue_capacity = {capacity}");
    let capacity = field("queue_capacity", "input");
    let browser = Browser::on(&program);
    browser.fill("#token", "secret");

    // A field that was touched, and still has the focus, follows the file.
    browser.set("queue_capacity", "9");
    browser.set("queue_capacity", "4");
    program.edit_file(&file(50));
    browser.await_texts(&capacity, &["50"]);
    browser.set("max_threads", "2");
    browser.apply("max threads is 2");
    program.assert_has("io", &["queue_capacity = 50", "max_threads = 2"]);

    // An edit of a value that has changed since needs a decision.
    browser.set("queue_capacity", "7");
    program.edit_file(&file(60));
    browser.await_text(".conflict", "Changed from 50 to 60");
    browser.apply("was changed while you were editing");
    browser.click(&field("queue_capacity", "button"));
    assert_eq!(browser.texts(&capacity), ["60"]);

    // So does one that the page could not know of.
    browser.set("queue_capacity", "7");
    browser.delay_change();
    browser.submit();
    program.edit_file(&file(70));
    browser.release_change();
    browser.await_text("output", "the settings have changed since they were read");
    program.assert_has("io", &["queue_capacity = 70"]);
    browser.await_text(".conflict", "Changed from 60 to 70");
    browser.click(&field("queue_capacity", "button:last-of-type"));

    browser.delay_change();
    browser.submit();
    browser.set("queue_capacity", "8");
    browser.set("max_threads", "3");
    browser.release_change();
    browser.await_text("output", "queue capacity is 7");
    assert_eq!(browser.texts(".is-edited input"), ["3", "8"]);
    browser.apply("max threads is 3, queue capacity is 8");
    program.edit_file(&file(80));
    browser.await_text("output", "changed again");
    browser.await_text("#changes tr", "queue capacity880file");
    browser.assert_no_errors();
}
