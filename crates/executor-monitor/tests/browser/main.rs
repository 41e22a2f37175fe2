//! The console's page in headless Chromium. Run it with `cargo xtask browser`.

mod driver;

use driver::Browser;
use executor_monitor::{Monitor, RejectionPolicy, Thresholds, prelude::*};
use executor_pool::{Task, ThreadPoolExecutor};
use executor_testkit::{Gate, OnDrop};
use std::time::Duration;

const HOSTILE: &str = "<script>\"\n<img src=x>";
/// The cards are in the order of their names.
const HOSTILE_CARD: &str = ".pool:nth-child(1)";
const IO_CARD: &str = ".pool:nth-child(2)";

fn apply(browser: &Browser, card: &str, fields: &[(&str, &str)], answer: &str) {
    for (name, text) in fields {
        browser.fill(&format!("{card} input[name='{name}']"), text);
    }
    browser.click(&format!("{card} button"));
    browser.await_text(&format!("{card} output"), answer);
}

#[test]
fn an_operator_sees_an_alarm_and_ends_it_by_resizing_the_pool() {
    let thresholds = Thresholds::new().run_time(Duration::from_millis(1));
    let monitor = Monitor::builder()
        .interval(Duration::from_millis(50))
        .start()
        .unwrap();
    let builder = || ThreadPoolExecutor::builder().threads(1).queue_capacity(4);
    let (io, hostile) = (builder().build().unwrap(), builder().build().unwrap());
    monitor.register("io", &io).unwrap();
    let change = executor_monitor::Settings::new().alarms(thresholds);
    monitor
        .register(HOSTILE, &hostile)
        .unwrap()
        .tune(change)
        .unwrap();
    let server = monitor
        .console()
        .token("secret")
        .serve_on("127.0.0.1:0")
        .unwrap();

    let browser = Browser::start();
    browser.open(&format!("http://{}/", server.address()));
    browser.await_text("#status", "Live");
    browser.await_text("#no-alarms", "None so far");

    // One task blocks the only thread, and four fill the queue.
    let gate = Gate::new();
    let opener = gate.clone();
    let open = OnDrop::new(move || opener.open());
    io.execute(gate.task()).unwrap();
    (0..4).for_each(|_| io.execute(|| ()).unwrap());
    browser.await_text(&format!("{IO_CARD} .firing"), "queue fill");
    browser.await_text("#alarms", "the queue is 100% full");
    browser.await_text(&format!("{IO_CARD} figcaption"), "queued 4");

    browser.click(&format!("{IO_CARD} summary"));
    apply(
        &browser,
        IO_CARD,
        &[("core_threads", "3")],
        "Enter the token",
    );
    browser.fill("#token", "secret");
    apply(
        &browser,
        IO_CARD,
        &[],
        "core_threads (3) is above max_threads (1)",
    );
    assert_eq!((io.core_threads(), io.max_threads()), (1, 1));
    let fields = [
        ("max_threads", "37"),
        ("rejection_policy", "block for 5s"),
        ("alarms.stall", "off"),
    ];
    apply(&browser, IO_CARD, &fields, "Applied");

    browser.await_text(&format!("{IO_CARD} dd.max_threads"), "37");
    browser.await_text(&format!("{IO_CARD} dd.completed"), "4");
    browser.await_text("#alarms", "recovered");
    assert_eq!((io.core_threads(), io.max_threads()), (3, 37));
    assert!(matches!(io.rejection_policy(), RejectionPolicy::BlockFor(it) if it.as_secs() == 5));

    // Names stay text, in a card and in an alarm, and such a pool can still be tuned.
    hostile
        .execute_task(Task::new(gate.task()).with_name(HOSTILE))
        .unwrap();
    browser.await_text("#alarms p", &format!("task {HOSTILE:?} has run"));
    browser.await_text("#alarms strong", HOSTILE);
    assert_eq!(browser.texts(".name"), [HOSTILE, "io"]);
    assert_eq!(
        browser.texts("body :has(> script), body :has(> img)"),
        [""; 0]
    );
    drop(open);
    browser.click(&format!("{HOSTILE_CARD} summary"));
    apply(
        &browser,
        HOSTILE_CARD,
        &[("queue_capacity", "unbounded")],
        "Applied",
    );
    assert_eq!(hostile.queue_capacity(), usize::MAX);

    drop(server);
    browser.await_text("#status", "Not live");
}
