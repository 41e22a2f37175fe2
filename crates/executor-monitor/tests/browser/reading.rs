//! What the page says of pools in trouble.

use crate::driver::Browser;
use crate::operator::{IO, PLOTS};
use crate::program::Program;

const HOSTILE: &str = "<script>\"\n<img src=x>&a=b+%/";

fn seconds(shown: &str) -> f64 {
    let (number, unit) = shown.trim_start_matches("≈ ").split_once(' ').unwrap();
    number.parse::<f64>().unwrap() * if unit == "ms" { 1e-3 } else { 1.0 }
}

#[test]
fn an_overloaded_pool_comes_first_with_its_reason_its_tasks_and_its_real_wait() {
    let mut program = Program::start(&format!("[pools.calm]\n{IO}"));
    let browser = Browser::on(&program);
    assert_eq!(browser.texts("#pools a"), ["calm", "io"]);
    browser.click("#pools li:last-child a");
    browser.await_text("dd.throughput", "0/s");
    assert_eq!(browser.texts("dd.wait_p95"), ["–"]);

    program.ask("hold", "io", "backup");
    program.ask("queue", "io", 4);
    browser.await_texts("#pools a", &["io", "calm"]);
    browser.await_text("#pools .has-alarm", "the queue is 100% full");
    browser.await_text("#running tr", "backupio");
    browser.await_true("/“request 0”, has waited [\\d.]+ s/.test($('#oldest').textContent)");
    let waits = program.ask("release", "io", ());
    let longest =
        (waits.as_array().unwrap().iter()).fold(0.0, |most, it| it.as_f64().unwrap().max(most));
    browser.await_true("/≈ [\\d.]+ s/.test($('dd.wait_p95').textContent)");
    let shown = seconds(&browser.texts("dd.wait_p95")[0]);
    assert!(
        (shown / longest - 1.0).abs() <= 0.1,
        "{shown} for {longest}"
    );

    // The alarm fires again within its silence.
    browser.await_text("#events li:first-child", "recovered");
    program.ask("hold", "io", "again");
    program.ask("queue", "io", 4);
    browser.await_text("#events li:first-child", "100% full (silenced");
    program.ask("release", "io", ());

    // A page that is opened afterwards has the spike, and names a mark under the mouse.
    browser.open("about:blank");
    browser.open(&format!("http://{}/#pool=io", program.address));
    browser.await_text("form", "Apply");
    browser.await_true(&format!("{PLOTS}[0].data[1].includes(4)"));
    browser.click("#range option[value='60']");
    browser.await_true(&format!(
        "{PLOTS}[0].scales.x.max - {PLOTS}[0].scales.x.min === 60"
    ));
    let ticks = browser.run(&format!(
        "return {PLOTS}.map((it) => it.axes[1]._values.at(-1)).join()"
    ));
    assert!(ticks.as_str().unwrap().contains("/s,"), "{ticks}");
    browser.point_at(&browser.run(&format!(
        "const {{ events }} = await (await fetch('api/pools/io/history')).json();
         const [plot] = {PLOTS}, box = plot.over.getBoundingClientRect();
         return [box.left + plot.valToPos(events.at(-1).time, 'x'), box.top + 9].map(Math.round);"
    )));
    browser.await_text("#mark", "queue fill: the queue is");
    browser.await_text(".u-legend .u-value", ":");
    browser.assert_no_errors();
}

#[test]
fn the_file_and_pools_that_leave_are_reported_and_names_stay_text() {
    let hostile = format!(
        "[pools.{}]\nalarms.run_time = \"1ms\"\n",
        serde_json::json!(HOSTILE)
    );
    let mut program = Program::start(&format!("{IO}{hostile}"));
    let browser = Browser::on(&program);
    program.ask("hold", HOSTILE, HOSTILE);
    browser.await_text("#events p", &format!("task {HOSTILE:?} has run"));
    browser.click("#pools a");
    browser.await_text("#running td", HOSTILE);
    assert_eq!(browser.texts("#name, #pools a"), [HOSTILE, "io", HOSTILE]);
    browser.fill("#token", "secret");
    browser.choose("queue_capacity", "unbounded");
    browser.apply("queue capacity is unbounded");
    program.ask("release", HOSTILE, ());
    program.edit_file(&format!("{hostile}\"<img src=x>\" = 1"));
    browser.await_text("#file-error", "line 3: unknown field `<img src=x>`");
    assert_eq!(browser.run("return $$('body script, body img').length"), 0);

    program.edit_file(&hostile);
    browser.await_text("#pools .has-warning", "no longer in the file");
    browser.await_text("#events li", "io: notethe pool is not in the file");
    assert_eq!(browser.texts("#file-error"), [""; 0]);

    program.ask("share", "io", "reports");
    browser.await_text("#pools a", "io/reports");
    browser.click("#pools a[href$=reports]");
    browser.await_text("#kind", "share");
    browser.set("weight", "3");
    browser.choose("max_running", "tasks");
    browser.set("max_running", "2");
    browser.apply("Applied");
    program.assert_has("io/reports", &["weight = 3", "max_running = 2"]);

    browser.click("#pools a[href$=io]");
    browser.await_text("#kind", "thread pool");
    program.ask("hold", "io", "held");
    browser.choose("queue_timeout", "ms");
    browser.set("queue_timeout", "1");
    browser.choose("shedding", "newest");
    browser.set("shedding", "7");
    browser.apply("Applied");
    let shedding = r#"shedding = { interval = "100ms", newest_first = true, target = "7ms" }"#;
    program.assert_has("io", &["queue_timeout = \"1ms\"", shedding]);
    program.ask("queue", "io", 3);
    browser.await_text("#running td", "held");
    browser.await_true("!$('#oldest').textContent.includes('µs')");
    program.ask("release", "io", ());
    browser.await_texts("dd.expired, dd.shed", &["3", "0"]);
    browser.await_text("#trouble", "3 tasks expired");
    program.ask("close", "io", ());
    browser.await_text("#absent", "no pool is named \"io\"");
    assert_eq!(browser.texts("#figures, form"), [""; 0]);
    browser.assert_no_errors();
}
