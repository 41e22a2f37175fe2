package bench;

import java.util.List;

/**
 * Started by the Rust runner. With no argument it lists its cases; with a workload and a contender it
 * prints one sample, a line for each unit.
 */
final class Main {
    static final long WARM_UP_NANOS = 1000 * Harness.MS;

    public static void main(String[] args) throws Exception {
        for (var entry : Contenders.all()) {
            if (args.length == 0) {
                System.out.println(entry.workload() + " " + entry.contender() + " " + entry.role());
            } else if (entry.workload().equals(args[0]) && entry.contender().equals(args[1])) {
                for (var metric : warmSample(entry)) System.out.println(metric.unit() + " " + metric.value());
            }
        }
    }

    static List<Harness.Metric> warmSample(Contenders.Case entry) throws Exception {
        for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP_NANOS; ) {
            entry.sample().call();
            Tally.reset();
        }
        System.gc();
        return entry.sample().call();
    }
}
