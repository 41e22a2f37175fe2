package bench;

import static bench.Harness.*;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Clients that wait for replies, and tasks that arrive on a schedule of their own. */
final class Service {
    static final long FLOOD = 320_000, PERIOD = 250_000;
    static final double MEAN_MICROS = 920;

    static List<Metric> clients(Supplier<ExecutorService> make, int clients, int poolCount) throws Exception {
        var pools = Stream.generate(make).limit(poolCount).toList();
        try {
            runClients(pools, clients, 100 * MS);
            long cpu = processCpuNanos();
            var each = runClients(pools, clients, 400 * MS);
            cpu = processCpuNanos() - cpu;
            double[] micros = each.stream().flatMapToDouble(DoubleStream.Builder::build).toArray();
            var metrics = new ArrayList<>(one("us/trip", Arrays.stream(micros).average().orElseThrow()));
            metrics.addAll(percentiles(micros));
            metrics.add(new Metric("cpu-us/trip", cpu / 1e3 / micros.length));
            return metrics;
        } finally {
            pools.forEach(ExecutorService::close);
        }
    }

    static List<DoubleStream.Builder> runClients(List<ExecutorService> pools, int count, long length) throws Exception {
        var clients = new ArrayList<FutureTask<DoubleStream.Builder>>();
        for (int i = 0; i < count; i++) {
            var pool = pools.get(i % pools.size());
            clients.add(new FutureTask<>(() -> trips(pool, length)));
            Thread.ofPlatform().start(clients.getLast());
        }
        var micros = new ArrayList<DoubleStream.Builder>();
        for (var client : clients) micros.add(client.get());
        return micros;
    }

    static DoubleStream.Builder trips(ExecutorService pool, long length) throws Exception {
        var micros = DoubleStream.builder();
        for (long start = System.nanoTime(), sent = start, i = 0; sent - start < length; i++) {
            check(pool.submit(Submit.valued(i, 1)).get() == i + 1);
            long now = System.nanoTime();
            micros.add((now - sent) / 1e3);
            sent = now;
        }
        return micros;
    }

    /** A few thousand tasks would leave the pool's code uncompiled, so many more go first. */
    static void warmUp(ExecutorService pool) {
        var waits = new Waits(50_000);
        for (int i = 0; i < waits.micros.length; i++) pool.execute(waits.task(i, System.nanoTime(), 1));
        waits.collect();
    }

    static List<Metric> paced(ExecutorService pool) {
        warmUp(pool);
        var waits = new Waits(3000);
        long due = System.nanoTime();
        for (int i = 0; i < waits.micros.length; i++) {
            sleepUntil(due);
            long sent = System.nanoTime();
            pool.execute(waits.task(i, sent, 0));
            due = (sent - due < PERIOD ? due : sent) + PERIOD;
        }
        return waits.collect();
    }

    static double lengthInMicros(long index) {
        long draw = Long.remainderUnsigned(mix(index), 100);
        return draw == 0 ? 20_000 : draw < 10 ? 4000 : 400;
    }

    static List<Metric> openLoop(ExecutorService pool, double load) throws Exception {
        warmUp(pool);
        double stepsPerMicro = stepsPerMicro();
        double meanGap = MEAN_MICROS * 1e3 / (load * Math.min(WORKERS, Runtime.getRuntime().availableProcessors()));
        var waits = new Waits((int) (2000 * MS / meanGap));
        long due = System.nanoTime();
        for (int i = 0; i < waits.micros.length; i++) {
            due += (long) (-Math.log(((mix(~(long) i) >>> 11) + 1) / 0x1p53) * meanGap);
            sleepUntil(due);
            pool.execute(waits.task(i, due, (int) (lengthInMicros(i) * stepsPerMicro)));
        }
        return waits.collect();
    }

    static double stepsPerMicro() throws Exception {
        int steps = 100_000;
        double best = Double.POSITIVE_INFINITY;
        for (int i = 0; i < 100; i++) {
            long seed = i;
            best = Math.min(best, nanos(() -> multiply(seed, steps)));
        }
        return steps * 1e3 / best;
    }

    static void multiply(long x, int steps) {
        for (int i = 0; i < steps; i++) x = (x ^ (x >>> 29)) * 0xbf58476d1ce4e5b9L;
        Tally.consume(x);
    }

    /** How long each task waited to start. */
    record Waits(double[] micros, Map<Long, Long> cpuBefore) {
        Waits(int tasks) { this(new double[tasks], threadCpuNanos()); }

        Runnable task(int index, long since, int steps) {
            return () -> {
                micros[index] = (System.nanoTime() - since) / 1e3;
                multiply(index, steps);
                Tally.record(index + 1);
            };
        }

        List<Metric> collect() {
            check(Tally.drain(micros.length) == triangle(micros.length));
            double cpu = threadCpuSince(cpuBefore);
            var metrics = new ArrayList<>(percentiles(micros));
            metrics.add(new Metric("cpu-us/task", cpu / 1e3 / micros.length));
            return metrics;
        }
    }
}
