import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The lines from one {@code scenario} line up to the next, without old observations. */
record Scenario(List<String> lines) {
    private static final Duration FIRST_TICK = Duration.ofSeconds(1);
    private static final int ATTEMPTS = 4;

    /** The text with observations, as far as it got. {@code problem} is null if that is the end. */
    record Recording(String text, String problem) {}

    /** Whatever precedes the first scenario becomes a scenario without steps. */
    static List<Scenario> split(List<String> file) {
        List<Scenario> scenarios = new ArrayList<>();
        for (String line : file) {
            if (scenarios.isEmpty() || line.startsWith("scenario ")) {
                scenarios.add(new Scenario(new ArrayList<>()));
            }
            if (!line.startsWith("= ")) {
                scenarios.getLast().lines.add(line);
            }
        }
        return scenarios;
    }

    boolean isTimed() {
        return lines.stream().anyMatch(line -> line.startsWith("scheduled "));
    }

    /** A tick that proves too short is doubled. */
    Recording replay() throws InterruptedException {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            StringBuilder text = new StringBuilder();
            try {
                replay(FIRST_TICK.multipliedBy(1L << attempt), text);
                return new Recording(text.toString(), null);
            } catch (Ticks.TooShort e) {
                System.err.println(lines.getFirst() + ": tick too short");
            } catch (RuntimeException e) {
                return new Recording(text.toString(), lines.getFirst() + ": " + e.getMessage());
            }
        }
        return new Recording("", lines.getFirst() + ": the machine is too busy");
    }

    private void replay(Duration tick, StringBuilder text) throws InterruptedException {
        Replay replay = null;
        try {
            for (String line : lines) {
                text.append(line).append('\n');
                if (line.isBlank() || line.startsWith("#") || line.startsWith("scenario ")) {
                    continue;
                }
                Line words = Line.parse(line);
                if (replay == null) {
                    replay = start(words, tick);
                } else {
                    text.append("= " + replay.step(words) + "\n");
                }
            }
        } finally {
            if (replay != null) {
                replay.tearDown();
            }
        }
    }

    private static Replay start(Line config, Duration tick) {
        return switch (config.verb()) {
            case "pool" -> new PoolReplay(config);
            case "scheduled" -> new ScheduledReplay(config, new Ticks(tick));
            case "stages" -> new StagesReplay();
            default -> throw config.bad("unknown family");
        };
    }
}
