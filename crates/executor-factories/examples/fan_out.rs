//! Asks several shops for a price at once. One that fails or is too slow is replaced by its last
//! known price, so the answer is never later than the time limit.
//!
//! ```sh
//! cargo run -p executor-factories --example fan_out
//! ```

use executor_factories::{
    CompletableFuture, Factory, StageError, interrupt, new_single_thread_scheduled_executor,
    prelude::*,
};
use std::error::Error;
use std::time::{Duration, Instant};

const TIME_LIMIT: Duration = Duration::from_millis(300);

#[derive(Clone, Copy)]
struct Shop {
    name: &'static str,
    latency: Duration,
    reply: &'static str,
    last_known_cents: u32,
}

const SHOPS: [Shop; 3] = [
    Shop {
        name: "prompt",
        latency: Duration::from_millis(20),
        reply: "250",
        last_known_cents: 260,
    },
    Shop {
        name: "garbled",
        latency: Duration::from_millis(10),
        reply: "n/a",
        last_known_cents: 275,
    },
    Shop {
        name: "stalled",
        latency: Duration::from_secs(3600),
        reply: "199",
        last_known_cents: 240,
    },
];

#[derive(Debug)]
struct Quote {
    cents: u32,
    /// Why the price is an old one, if it is.
    stale_because: Option<StageError>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let pool = Factory::new().name("quotes").cached_thread_pool()?;
    let timer = new_single_thread_scheduled_executor();

    let start = Instant::now();
    let quotes = CompletableFuture::all_of(SHOPS.map(|shop| quote(shop, &pool, &timer))).join()?;
    for (
        Shop { name, .. },
        Quote {
            cents,
            stale_because,
        },
    ) in SHOPS.iter().zip(quotes)
    {
        match stale_because {
            None => println!("{name}: {cents} cents"),
            Some(error) => println!("{name}: {cents} cents when last seen ({error})"),
        }
    }

    // The timeout interrupted the stalled call, so closing does not wait an hour for it.
    pool.close();
    println!("all done in {:.0?}", start.elapsed());
    Ok(())
}

fn quote(
    shop: Shop,
    pool: &impl Executor,
    timer: &impl ScheduledExecutorService,
) -> CompletableFuture<Quote> {
    CompletableFuture::try_supply_async(pool, move || fetch_price(shop))
        .or_timeout_and_interrupt(timer, TIME_LIMIT)
        .handle(move |price| Quote {
            cents: *price.as_ref().unwrap_or(&shop.last_known_cents),
            stale_because: price.err(),
        })
}

/// Stands for a blocking request. A real one ends at an interrupt by `interrupt::with_unblocker`.
fn fetch_price(shop: Shop) -> Result<u32, Box<dyn Error + Send + Sync>> {
    interrupt::sleep(shop.latency)?;
    Ok(shop.reply.parse()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use executor_factories::{ManualClock, new_cached_thread_pool};
    use executor_testkit::PATIENCE;

    #[test]
    fn a_shop_that_fails_or_stalls_falls_back_and_holds_no_worker() {
        let (pool, clock) = (new_cached_thread_pool(), ManualClock::new());
        let timer = Factory::new()
            .clock(clock.clone())
            .scheduled_thread_pool(1)
            .unwrap();
        let [prompt, garbled, stalled] = SHOPS.map(|shop| quote(shop, &pool, &timer));
        assert!(matches!(
            prompt.join(),
            Ok(Quote {
                cents: 250,
                stale_because: None
            })
        ));
        let garbled = garbled.join().unwrap();
        assert_eq!(garbled.cents, 275);
        assert!(matches!(garbled.stale_because, Some(StageError::Failed(_))));

        assert!(!stalled.is_done());
        clock.advance(TIME_LIMIT);
        let stalled = stalled.join().unwrap();
        assert_eq!(stalled.cents, 240);
        assert!(matches!(stalled.stale_because, Some(StageError::TimedOut)));
        pool.await_quiescence(PATIENCE).unwrap();
    }
}
