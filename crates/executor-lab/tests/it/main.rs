//! The lab's tests.

mod command;
mod explanations;
mod generating;
mod mistakes;
mod playing;
mod recordings;
mod timelines;

const POOL: &str = "pool core=1 max=1 queue=array:1 policy=abort keep-alive=long core-timeout=no";

fn replayed(text: &str) -> Result<String, executor_lab::Error> {
    let mut output = Vec::new();
    executor_lab::replay(text, &mut output)?;
    Ok(String::from_utf8(output).unwrap())
}
