package bench;

import static bench.Harness.*;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Many virtual threads that each sleep once. */
final class Light {
    static double firstPeakRss;

    /** The time is a warm run's; the peak RSS is that of the process's first, cold run. */
    static List<Metric> sleepers(int tasks, int napMillis) throws Exception {
        var threads = new Thread[tasks];
        var done = new boolean[tasks];
        double nanos = nanos(() -> {
            Arrays.setAll(threads, i -> Thread.startVirtualThread(() -> {
                unchecked(() -> Thread.sleep(napMillis));
                done[i] = true;
            }));
            for (Thread thread : threads) thread.join();
        });
        for (boolean ran : done) check(ran);
        if (firstPeakRss == 0) {
            var status = List.of(Files.readString(Path.of("/proc/self/status")).split("\\s+"));
            firstPeakRss = Long.parseLong(status.get(status.indexOf("VmHWM:") + 1)) * 1024 / 1e6;
        }
        return List.of(new Metric("ms", nanos / 1e6), new Metric("peak-rss-mb", firstPeakRss));
    }
}
