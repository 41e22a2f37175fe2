//! Just enough WebDriver for headless Chromium. `chromedriver` must be on `PATH`.

use executor_testkit::{PATIENCE, eventually};
use serde_json::{Value, json};
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread;
use ureq::Agent;

/// The key under which WebDriver gives an element's id.
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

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
        let wanted = json!({ "alwaysMatch": { "goog:chromeOptions": { "args": flags } } });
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

    /// The text of each visible element that matches, read in one step since the page keeps changing.
    pub(crate) fn texts(&self, selector: &str) -> Vec<String> {
        let script = "return [...document.querySelectorAll(arguments[0])]
            .filter((it) => it.checkVisibility()).map((it) => it.textContent)";
        let texts = self.post(
            "/execute/sync",
            json!({ "script": script, "args": [selector] }),
        );
        serde_json::from_value(texts).unwrap()
    }

    #[track_caller]
    pub(crate) fn await_text(&self, selector: &str, part: &str) {
        eventually(&format!("{selector} shows {part:?}"), || {
            self.texts(selector).iter().any(|text| text.contains(part))
        });
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        _ = self.agent.delete(&self.session).call();
        _ = self.driver.kill();
        _ = self.driver.wait();
    }
}
