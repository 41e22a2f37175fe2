//! Many pools, selections, the keyboard and a phone.

use crate::driver::{Browser, ENTER, LEFT, TAB};
use crate::operator::IO;
use crate::program::Program;
use executor_testkit::eventually;

#[test]
fn with_200_pools_an_update_touches_only_what_changed_and_keeps_the_selection() {
    let file: String = (0..200)
        .map(|it| IO.replace("io", &format!("p{it:03}")))
        .collect();
    let mut program = Program::start(&file);
    let browser = Browser::on(&program);
    browser.await_true(
        "$$('#pools > li').filter((it) => it.textContent.includes('done')).length === 200",
    );
    browser.run(
        "window.rows = new Set($$('#pools > li'));
         window.needless = 0;
         const isNeedless = ({ target, attributeName, oldValue, addedNodes: [added], removedNodes: [removed] }) =>
             attributeName ? target.getAttribute(attributeName) === oldValue
                 : added && removed && added.textContent === removed.textContent;
         new MutationObserver((changes) => { needless += changes.filter(isNeedless).length; })
             .observe($('#pools'), { subtree: true, childList: true, attributeOldValue: true });
         $('#pools li:last-child a').focus();
         getSelection().selectAllChildren($('dd.submitted'));",
    );
    for pool in ["p199", "p000"] {
        program.ask("hold", pool, "held");
    }
    program.ask("queue", "p199", 4);
    browser.await_text("#pools > li:first-child", "p199");
    browser.await_text("dd.active", "1 of 1");
    let state =
        "return [document.activeElement.textContent, `${getSelection()}`, $$('canvas').length]";
    assert_eq!(browser.run(state), serde_json::json!(["p199", "0", 6]));
    assert_eq!(browser.texts(".held"), ["0"]);
    browser.run("getSelection().empty()");
    browser.await_texts("dd.submitted:not(.held)", &["1"]);

    browser.fill("#filter", "P19");
    browser.await_texts("#summary", &["200 pools, 1 in trouble, 10 shown"]);
    let work = "return [needless, $$('#pools > li').filter((it) => !rows.has(it)).length]";
    assert_eq!(browser.run(work), serde_json::json!([0, 0]));
    browser.assert_no_errors();
}

/// Presses Tab until the focus is on `selector`.
#[track_caller]
fn tab_to(browser: &Browser, selector: &str) {
    let is_there = format!("return document.activeElement.matches({selector:?})");
    let found = (0..30).find(|_| {
        browser.press(TAB);
        browser.run(&is_there) == true
    });
    assert!(found.is_some(), "Tab does not reach {selector}");
}

#[test]
fn it_works_by_keyboard_and_on_a_phone() {
    let mut program = Program::start(&format!("[pools.calm]\n{IO}"));
    let browser = Browser::start();
    browser.become_phone();
    browser.visit(&program);
    let assert_fits = || {
        let sticks_out = "(it) => it.checkVisibility() && it.getBoundingClientRect().right > 360";
        browser.await_true(&format!(
            "innerWidth === 360 && !$$('.panel *').some({sticks_out})"
        ));
    };
    assert_fits();
    tab_to(&browser, "#token");
    browser.press("secret");
    tab_to(&browser, "a[href$=io]");
    browser.press(ENTER);
    browser.await_text("#kind", "thread pool");
    assert_eq!(browser.texts("#name, #pools a"), ["io"]);
    assert_fits();

    browser.await_true("uPlot.sync('pool').plots[0].data[0].length > 1");
    tab_to(&browser, "figure");
    browser.press(LEFT);
    browser.await_text(".u-legend .u-value", ":");
    tab_to(&browser, "[name=self_sizing] select");
    browser.press(&format!("on{TAB}2{TAB}6"));
    eventually("Enter finds the page live", || {
        browser.await_texts("#status", &["Live"]);
        browser.press(ENTER);
        !browser.texts("output")[0].contains("not live")
    });
    browser.await_text("output", "self sizing is 2 to 6 threads");
    program.assert_has(
        "io",
        &["self_sizing = { max_threads = 6, min_threads = 2 }"],
    );
    tab_to(&browser, "summary");
    browser.press(ENTER);
    assert_fits();
    let unnamed = "$$('input, select').filter((it) => !it.ariaLabel && it.labels.length === 0)";
    assert_eq!(browser.run(&format!("return {unnamed}.length")), 0);

    browser.run("scrollTo(0, 0)");
    browser.click("#back");
    browser.await_texts("#name, #pools a", &["calm", "io"]);
    browser.assert_no_errors();
}
