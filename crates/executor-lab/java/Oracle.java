import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Replays a scenario file on the JDK and prints it with observations. See ../FORMAT.md. */
public final class Oracle {
    /** Spreads the timed scenarios out, so that their steps do not all fall on one instant. */
    private static final long STAGGER_MILLIS = 37;

    public static void main(String[] args) throws Exception {
        if (args.length != 1) {
            System.err.println("usage: java Oracle.java FILE");
            System.exit(2);
        }
        List<Scenario> scenarios = Scenario.split(Files.readAllLines(Path.of(args[0])));
        var sleepers = Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory());
        List<Future<Scenario.Recording>> recordings = new ArrayList<>();
        for (Scenario scenario : scenarios) {
            if (scenario.isTimed()) {
                recordings.add(sleepers.submit(scenario::replay));
                Thread.sleep(STAGGER_MILLIS);
            } else {
                recordings.add(CompletableFuture.completedFuture(scenario.replay()));
            }
        }
        for (Future<Scenario.Recording> recording : recordings) {
            System.out.print(recording.get().text());
            if (recording.get().problem() instanceof String problem) {
                System.err.println(problem);
                System.exit(1);
            }
        }
    }
}
