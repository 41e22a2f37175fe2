package bench;

import static bench.Harness.*;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.function.IntSupplier;

/** Timer cost, lateness and memory. */
final class Timers {
    /** Between 1 and 60 seconds. */
    static long delayNanos(long seed) { return (MILLION + Long.remainderUnsigned(mix(seed), 59 * MILLION)) * 1000; }

    static Future<?> schedule(ScheduledExecutorService pool, long index) {
        return pool.schedule(Execute.task(index, 1, false), delayNanos(index), NANOSECONDS);
    }

    /** Waits until the pool has dealt with earlier requests; ForkJoinPool does so on another thread. */
    static void flush(ScheduledExecutorService pool) throws Exception {
        pool.schedule(() -> {}, 1, NANOSECONDS).get();
    }

    /** A pool that keeps cancelled timers grows with every run, so it gets only one. */
    static List<Metric> perPair(ScheduledExecutorService pool, IntSupplier cancelled) throws Exception {
        Action run = () -> {
            // The earliest timers do fire if a run takes over a second.
            check(cancelled.getAsInt() > MILLION * 0.9);
            flush(pool);
        };
        boolean lazy = pool instanceof ScheduledThreadPoolExecutor p && !p.getRemoveOnCancelPolicy();
        return one("ns/pair", lazy ? nanos(run) / MILLION : perOp(MILLION, run));
    }

    static List<Metric> cancelAll(ScheduledExecutorService pool) throws Exception {
        return perPair(pool, () -> {
            var pending = new Future<?>[MILLION];
            for (int i = 0; i < MILLION; i++) pending[i] = schedule(pool, i);
            int cancelled = 0;
            for (var timer : pending) if (timer.cancel(false)) cancelled++;
            return cancelled;
        });
    }

    static List<Metric> cancelNow(ScheduledExecutorService pool) throws Exception {
        for (long i = 0; i < 100_000; i++) pool.schedule(() -> {}, delayNanos(~i), NANOSECONDS);
        flush(pool);
        return perPair(pool, () -> {
            int cancelled = 0;
            for (int i = 0; i < MILLION; i++) if (schedule(pool, i).cancel(false)) cancelled++;
            return cancelled;
        });
    }

    static List<Metric> mostlyCancelled(ScheduledExecutorService pool) throws Exception {
        int timers = 300_000, kept = 0;
        var pending = new Future<?>[1000];
        long cpu = processCpuNanos(), start = System.nanoTime();
        for (int i = 0; i < timers; i++) {
            boolean isKept = Long.remainderUnsigned(mix(~(long) i), 10) == 0;
            long delay = 20 * MS + Long.remainderUnsigned(mix(i), 200 * MS);
            var timer = pool.schedule(isKept ? Execute.task(0, 1, false) : () -> {}, delay, NANOSECONDS);
            if (isKept) {
                kept++;
            } else {
                int slot = (i - kept) % pending.length;
                if (pending[slot] != null) pending[slot].cancel(false);
                pending[slot] = timer;
            }
        }
        for (var timer : pending) timer.cancel(false);
        double nanos = System.nanoTime() - start;
        Thread.sleep(220);
        check(Tally.drain(kept) == kept);
        double used = processCpuNanos() - cpu;
        return List.of(new Metric("ns/timer", nanos / timers), new Metric("cpu-ns/timer", used / timers));
    }

    static List<Metric> memory(ScheduledExecutorService pool) throws Exception {
        long before = liveBytes();
        var pending = new Future<?>[MILLION / 4];
        Arrays.setAll(pending, i -> schedule(pool, i));
        flush(pool);
        double bytes = liveBytes() - before;
        for (var timer : pending) timer.cancel(false);
        return one("bytes", bytes / pending.length);
    }

    static void recordLateness(double[] micros, int index, long due) {
        if (index >= micros.length) return;
        micros[index] = (System.nanoTime() - due) / 1e3;
        Tally.record(index + 1);
    }

    static List<Metric> collectLateness(double[] micros, long lastDue) throws Exception {
        Thread.sleep(Duration.ofNanos(lastDue - System.nanoTime()));
        check(Tally.drain(micros.length) == triangle(micros.length));
        return percentiles(micros);
    }

    static List<Metric> fire(ScheduledExecutorService pool) throws Exception {
        double[] micros = new double[100_000];
        long first = System.nanoTime() + 200 * MS;
        for (int i = 0; i < micros.length; i++) {
            int index = i;
            long due = first + Long.remainderUnsigned(mix(i), 1000 * MS);
            pool.schedule(() -> recordLateness(micros, index, due), due - System.nanoTime(), NANOSECONDS);
        }
        return collectLateness(micros, first + 1000 * MS);
    }

    static List<Metric> fixedRate(ScheduledExecutorService pool) throws Exception {
        double[] micros = new double[1000];
        flush(pool);
        long first = System.nanoTime() + 10 * MS;
        int[] tick = {0};
        Runnable task = () -> recordLateness(micros, tick[0], first + tick[0]++ * MS);
        pool.scheduleAtFixedRate(task, first - System.nanoTime(), MS, NANOSECONDS);
        return collectLateness(micros, first + 1000 * MS);
    }
}
