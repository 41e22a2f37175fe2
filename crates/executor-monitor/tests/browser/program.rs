//! A monitored program in a child process, which obeys one command for each line of its input.

use executor_monitor::{Monitor, Shares, Task, prelude::*};
use executor_testkit::{Gate, eventually, this_program};
use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use serde_json::{Value, json};
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, fs};
use tempfile::TempDir;

const REPLY: &str = "reply: ";

pub(crate) struct Program {
    child: Child,
    output: BufReader<ChildStdout>,
    folder: TempDir,
    pub(crate) address: String,
}

impl Program {
    /// Starts one whose pools are declared by `file`.
    pub(crate) fn start(file: &str) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("pools.toml"), file).unwrap();
        let (child, output) = spawn(&folder, "127.0.0.1:0");
        let mut program = Self {
            child,
            output,
            folder,
            address: String::new(),
        };
        program.address = program.reply().as_str().unwrap().to_owned();
        program
    }

    fn reply(&mut self) -> Value {
        let mut lines = (&mut self.output).lines().map(Result::unwrap);
        let reply = lines.find_map(|line| Some(line.split_once(REPLY)?.1.to_owned()));
        serde_json::from_str(&reply.expect("the program has ended")).unwrap()
    }

    /// Has it obey a command of [`program`], and waits until it has.
    pub(crate) fn ask(&mut self, command: &str, pool: &str, argument: impl Into<Value>) -> Value {
        let line = json!([command, pool, argument.into()]);
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
        self.reply()
    }

    pub(crate) fn edit_file(&mut self, file: &str) {
        fs::write(self.folder.path().join("pools.toml"), file).unwrap();
        self.ask("reload", "", ());
    }

    /// Checks lines of the pool's settings, as the program has them.
    #[track_caller]
    pub(crate) fn assert_has(&mut self, pool: &str, lines: &[&str]) {
        let settings = self.ask("settings", pool, ());
        let settings = settings.as_str().unwrap();
        for line in lines {
            assert!(
                settings.lines().any(|it| it == *line),
                "no {line} in\n{settings}"
            );
        }
    }

    pub(crate) fn freeze(&self) {
        let pid = Pid::from_child(&self.child);
        kill_process(pid, Signal::STOP).unwrap();
        waitpid(Some(pid), WaitOptions::UNTRACED).unwrap();
    }

    pub(crate) fn thaw(&self) {
        kill_process(Pid::from_child(&self.child), Signal::CONT).unwrap();
    }

    pub(crate) fn kill(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }

    /// Starts it again after [`Self::kill`], on the same port.
    pub(crate) fn restart(&mut self) {
        (self.child, self.output) = spawn(&self.folder, &self.address);
        self.reply();
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.kill();
    }
}

fn spawn(folder: &TempDir, address: &str) -> (Child, BufReader<ChildStdout>) {
    let mut command = this_program();
    command.args(["--exact", "program::program", "--ignored", "--nocapture"]);
    command.current_dir(folder).env("CONSOLE_ADDRESS", address);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let output = BufReader::new(child.stdout.take().unwrap());
    (child, output)
}

#[test]
#[ignore = "it is the child process of the other tests"]
fn program() {
    let Ok(address) = env::var("CONSOLE_ADDRESS") else {
        return;
    };
    let monitor = Monitor::builder()
        .interval(Duration::from_millis(250))
        .start()
        .unwrap();
    monitor.watch("pools.toml").unwrap();
    let server = monitor.console().token("secret").serve_on(address).unwrap();
    println!("{REPLY}{}", json!(server.address().to_string()));

    let (mut gates, (record_wait, waits)) = (Vec::<Gate>::new(), mpsc::channel());
    for line in io::stdin().lines() {
        let (command, name, argument): (String, String, Value) =
            serde_json::from_str(&line.unwrap()).unwrap();
        let (pool, text) = (
            || monitor.pool(&name).unwrap(),
            || argument.as_str().unwrap().to_owned(),
        );
        let mut reply = Value::Null;
        match &*command {
            // Occupies a worker with a task of that name, until `release`.
            "hold" => {
                let gate = Gate::new();
                pool()
                    .execute_task(Task::new(gate.task()).with_name(text()))
                    .unwrap();
                gate.await_arrivals(1);
                gates.push(gate);
            }
            "queue" => (0..argument.as_u64().unwrap()).for_each(|number| {
                let (record_wait, start) = (record_wait.clone(), Instant::now());
                let task =
                    Task::new(move || record_wait.send(start.elapsed().as_secs_f64()).unwrap());
                _ = pool().execute_task(task.with_name(format!("request {number}")));
            }),
            // Replies with the waits that the queued tasks have measured themselves.
            "release" => {
                gates.drain(..).for_each(|gate| gate.open());
                eventually("the pool is idle", || {
                    let stats = pool().stats();
                    stats.queued + stats.active == 0
                });
                reply = waits.try_iter().collect();
            }
            "share" => {
                let shares = Shares::new(pool());
                shares.share(text());
                monitor.register_shares(&name, &shares).unwrap();
            }
            "close" => pool().close(),
            "reload" => _ = monitor.reload(),
            "settings" => reply = json!(pool().settings().to_string()),
            unknown => panic!("{unknown}"),
        }
        println!("{REPLY}{reply}");
    }
}
