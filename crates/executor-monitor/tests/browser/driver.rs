//! Just enough WebDriver for headless Chromium. `chromedriver` must be on `PATH`.

use executor_testkit::PATIENCE;
use serde_json::{Value, json};
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};
use ureq::Agent;

/// The key under which WebDriver gives an element's id.
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

/// WebDriver's codes for keys.
pub(crate) const TAB: &str = "\u{e004}";
pub(crate) const ENTER: &str = "\u{e007}";
pub(crate) const LEFT: &str = "\u{e012}";

pub(crate) struct Browser {
    driver: Child,
    agent: Agent,
    /// The URL of the session, or before there is one, of all sessions.
    session: String,
}

impl Browser {
    pub(crate) fn start() -> Self {
        let mut command = Command::new("chromedriver");
        let driver = command.arg("--port=0").stdout(Stdio::piped()).spawn();
        let mut driver =
            driver.expect("chromedriver must be on PATH; Debian has it in chromium-driver");
        let mut output = BufReader::new(driver.stdout.take().unwrap());
        let port = (&mut output).lines().find_map(|line| {
            let port = line
                .ok()?
                .split_once("successfully on port ")?
                .1
                .trim_matches('.')
                .to_owned();
            port.parse::<u16>().ok()
        });
        thread::spawn(move || io::copy(&mut output, &mut io::sink()));
        let config = Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false);
        let mut browser = Self {
            driver,
            agent: config
                .timeout_global(Some(4 * PATIENCE))
                .build()
                .new_agent(),
            session: format!(
                "http://127.0.0.1:{}/session",
                port.expect("chromedriver names its port")
            ),
        };
        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-dev-shm-usage",
            "--window-size=1280,1000",
        ];
        // Chromium refuses to run as root with its sandbox.
        #[cfg(unix)]
        flags.extend(
            rustix::process::geteuid()
                .is_root()
                .then_some("--no-sandbox"),
        );
        let mut wanted = json!({ "alwaysMatch": { "goog:chromeOptions": { "args": flags } } });
        wanted["alwaysMatch"]["goog:loggingPrefs"] = json!({ "browser": "SEVERE" });
        let session = browser.post("", json!({ "capabilities": wanted }));
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        let request = self.agent.post(format!("{}{path}", self.session));
        let mut response = request
            .content_type("application/json")
            .send(body.to_string())
            .unwrap();
        let answer = response.body_mut().read_to_string().unwrap();
        assert!(
            response.status().is_success(),
            "{path} with {body}: {answer}"
        );
        serde_json::from_str::<Value>(&answer).unwrap()["value"].take()
    }

    pub(crate) fn open(&self, url: &str) {
        self.post("/url", json!({ "url": url }));
    }

    #[track_caller]
    fn act(&self, selector: &str, action: &str, body: Value) {
        let found = self.post(
            "/element",
            json!({ "using": "css selector", "value": selector }),
        );
        self.post(
            &format!("/element/{}/{action}", found[ELEMENT].as_str().unwrap()),
            body,
        );
    }

    #[track_caller]
    pub(crate) fn click(&self, selector: &str) {
        self.act(selector, "click", json!({}));
    }

    /// Selects what is in the field with Control-A, and types over it.
    #[track_caller]
    pub(crate) fn fill(&self, selector: &str, text: &str) {
        self.act(
            selector,
            "value",
            json!({ "text": format!("\u{e009}a\u{e000}{text}") }),
        );
    }

    /// Presses keys wherever the focus is.
    pub(crate) fn press(&self, keys: &str) {
        let strokes = keys.chars().flat_map(|key| {
            ["keyDown", "keyUp"].map(|stroke| json!({ "type": stroke, "value": key }))
        });
        let keyboard = json!({ "type": "key", "id": "keys", "actions": Vec::from_iter(strokes) });
        self.post("/actions", json!({ "actions": [keyboard] }));
    }

    /// Moves the mouse to `[x, y]` in the window.
    pub(crate) fn point_at(&self, point: &Value) {
        let step = json!({ "type": "pointerMove", "x": point[0], "y": point[1] });
        let mouse = json!({ "type": "pointer", "id": "mouse", "actions": [step] });
        self.post("/actions", json!({ "actions": [mouse] }));
    }

    pub(crate) fn become_phone(&self) {
        let screen = json!({ "width": 360, "height": 720, "deviceScaleFactor": 1, "mobile": true });
        let command = json!({ "cmd": "Emulation.setDeviceMetricsOverride", "params": screen });
        self.post("/goog/cdp/execute", command);
    }

    /// Runs the body of an async function in the page. It has `$` and `$$` for selectors.
    #[track_caller]
    pub(crate) fn run(&self, body: &str) -> Value {
        let script = format!(
            "const $ = (it) => document.querySelector(it), $$ = (it) => [...document.querySelectorAll(it)];
             return (async () => {{ {body} }})()"
        );
        self.post("/execute/sync", json!({ "script": script, "args": [] }))
    }

    /// The text of each visible element that matches, read in one step since the page keeps changing.
    pub(crate) fn texts(&self, selector: &str) -> Vec<String> {
        let visible = format!(
            "$$({}).filter((it) => it.checkVisibility())",
            json!(selector)
        );
        let texts = self.run(&format!(
            "return {visible}.map((it) => it.matches('input, select') ? it.value : it.textContent)"
        ));
        serde_json::from_value(texts).unwrap()
    }

    /// Asks less often than `eventually` would, since each question costs the browser time.
    #[track_caller]
    fn await_value<T: std::fmt::Debug>(
        &self,
        what: &str,
        read: impl Fn() -> T,
        is_wanted: impl Fn(&T) -> bool,
    ) {
        let start = Instant::now();
        loop {
            let value = read();
            if is_wanted(&value) {
                return;
            }
            let status = || self.texts("#connection");
            assert!(
                start.elapsed() < PATIENCE,
                "wanted {what}, found {value:?}; {:?}",
                status()
            );
            thread::sleep(Duration::from_millis(50));
        }
    }

    #[track_caller]
    pub(crate) fn await_text(&self, selector: &str, part: &str) {
        let has_it = |texts: &Vec<String>| texts.iter().any(|text| text.contains(part));
        self.await_value(
            &format!("{part:?} in {selector}"),
            || self.texts(selector),
            has_it,
        );
    }

    #[track_caller]
    pub(crate) fn await_texts(&self, selector: &str, wanted: &[&str]) {
        let what = format!("{wanted:?} in {selector}");
        self.await_value(&what, || self.texts(selector), |texts| texts == wanted);
    }

    #[track_caller]
    pub(crate) fn await_true(&self, expression: &str) {
        self.await_value(
            expression,
            || self.run(&format!("return {expression}")),
            |it| it == true,
        );
    }

    /// Fails on any exception or breach of the content security policy so far.
    #[track_caller]
    pub(crate) fn assert_no_errors(&self) {
        let log = self.post("/se/log", json!({ "type": "browser" }));
        let entries = log.as_array().unwrap().iter();
        let errors = Vec::from_iter(entries.filter(|it| it["source"] != "network"));
        assert!(errors.is_empty(), "{errors:#?}");
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        _ = self.agent.delete(&self.session).call();
        _ = self.driver.kill();
        _ = self.driver.wait();
    }
}
