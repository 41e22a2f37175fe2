use executor_core::{DirectExecutor, Scope, SerialExecutor, prelude::*};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (serial, six) = (SerialExecutor::new(DirectExecutor), 6);
    let answer = serial.scope(|scope: &Scope| scope.submit(|| six * 7).map(|it| it.join()));
    println!("{}", answer??);
    Ok(())
}
