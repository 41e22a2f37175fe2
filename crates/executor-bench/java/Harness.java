package bench;

import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.DoubleStream;

/** Measurement machinery; it knows no workload and no contender. */
final class Harness {
    static final int WORKERS = Integer.getInteger("workers", 2), PRODUCERS = Integer.getInteger("producers", 4);
    static final int MILLION = 1_000_000;
    static final long MS = 1_000_000;

    interface Action { void run() throws Exception; }

    record Metric(String unit, double value) {}

    /** CPU time of each Java thread; the process clock's 10 ms steps are too coarse. */
    static Map<Long, Long> threadCpuNanos() {
        var bean = ManagementFactory.getThreadMXBean();
        var nanos = new HashMap<Long, Long>();
        for (long id : bean.getAllThreadIds()) nanos.put(id, bean.getThreadCpuTime(id));
        return nanos;
    }

    static double threadCpuSince(Map<Long, Long> before) {
        double used = 0;
        for (var after : threadCpuNanos().entrySet()) used += after.getValue() - before.getOrDefault(after.getKey(), 0L);
        return used;
    }

    /** In steps of 10 ms, but with the collector's threads and those that have ended. */
    static long processCpuNanos() { return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos(); }

    static void sleepUntil(long due) {
        for (long left; (left = due - System.nanoTime()) > 0; ) LockSupport.parkNanos(left);
    }

    static long liveBytes() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    static double nanos(Action action) throws Exception {
        long start = System.nanoTime();
        action.run();
        return System.nanoTime() - start;
    }

    /** The median of as many runs as start within 300 ms. The first is a warm-up if others follow. */
    static double perOp(double ops, Action action) throws Exception {
        long start = System.nanoTime();
        double first = nanos(action);
        var rest = DoubleStream.builder();
        while (System.nanoTime() - start < 300 * MS) rest.add(nanos(action));
        double[] times = rest.build().toArray();
        return (times.length == 0 ? first : quantile(times, 0.5)) / ops;
    }

    static double quantile(double[] values, double q) {
        Arrays.sort(values);
        return values[(int) Math.round((values.length - 1) * q)];
    }

    static List<Metric> percentiles(double[] micros) {
        return List.of(new Metric("p50-us", quantile(micros, 0.5)), new Metric("p99-us", quantile(micros, 0.99)));
    }

    static List<Metric> one(String unit, double value) { return List.of(new Metric(unit, value)); }

    static long triangle(long n) { return n * (n + 1) / 2; }

    static long mix(long x) {
        x += 0x9e3779b97f4a7c15L;
        x = (x ^ (x >>> 30)) * 0xbf58476d1ce4e5b9L;
        x = (x ^ (x >>> 27)) * 0x94d049bb133111ebL;
        return x ^ (x >>> 31);
    }

    static void check(boolean ok) {
        if (!ok) throw new AssertionError("verification failed");
    }

    static void unchecked(Action action) {
        try {
            action.run();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
