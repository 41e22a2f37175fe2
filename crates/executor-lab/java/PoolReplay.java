import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** The pool family, on {@link ThreadPoolExecutor}. */
final class PoolReplay implements Replay {
    private static final long LONG_KEEP_ALIVE = Duration.ofHours(1).toNanos();
    private static final Comparator<Runnable> BY_PRIORITY = Comparator.comparing(
            PoolReplay::taskOf,
            Comparator.<Task>comparingInt(task -> task.priority).thenComparingInt(task -> task.id));

    private final class Task implements Runnable {
        final int id;
        final int priority;
        final Gate gate;
        Submitted future;
        /** Set once the task is rejected, lost or removed; it then hides the future. */
        String fate;
        volatile boolean taken;
        volatile boolean started;

        Task(Line step) {
            id = step.number(1);
            priority = step.numberOrZero("priority");
            gate = new Gate(step.has("stubborn"));
        }

        Runnable queueEntry() {
            return future == null ? this : future;
        }

        @Override
        public void run() {
            started = true;
            if (Thread.currentThread() != caller) {
                gate.pass();
            }
        }
    }

    /** The JDK's future, with a way back to its task. */
    private static final class Submitted extends FutureTask<Object> {
        final Task task;

        Submitted(Task task) {
            super(task, null);
            this.task = task;
        }
    }

    private final Thread caller = Thread.currentThread();
    private final Workers workers = new Workers();
    private final SortedMap<Integer, Task> tasks = new TreeMap<>();
    /** Cancelled entries that workers took from the queue; the JDK counts them as completed. */
    private final AtomicInteger skipped = new AtomicInteger();
    private final ThreadPoolExecutor pool;
    private String admission;

    PoolReplay(Line config) {
        long keepAlive = config.text("keep-alive").equals("0") ? 0 : LONG_KEEP_ALIVE;
        pool = new ThreadPoolExecutor(config.number("core"), config.number("max"),
                keepAlive, NANOSECONDS, queue(config), workers, policy(config)) {
            @Override
            @SuppressWarnings("unchecked")
            protected <T> RunnableFuture<T> newTaskFor(Runnable runnable, T value) {
                Task task = (Task) runnable;
                task.future = new Submitted(task);
                return (RunnableFuture<T>) task.future;
            }

            @Override
            protected void afterExecute(Runnable entry, Throwable thrown) {
                if (!taskOf(entry).started) {
                    skipped.incrementAndGet();
                }
            }

            @Override
            protected void beforeExecute(Thread thread, Runnable entry) {
                taskOf(entry).taken = true;
            }
        };
        pool.allowCoreThreadTimeOut(config.yes("core-timeout"));
    }

    private static BlockingQueue<Runnable> queue(Line config) {
        Line queue = new Line(List.of(config.text("queue").split(":")));
        return switch (queue.verb()) {
            case "array" -> new ArrayBlockingQueue<>(queue.number(1));
            case "linked" -> queue.words().size() == 1
                    ? new LinkedBlockingQueue<>()
                    : new LinkedBlockingQueue<>(queue.number(1));
            case "synchronous" -> new SynchronousQueue<>();
            case "priority" -> new PriorityBlockingQueue<>(16, BY_PRIORITY);
            default -> throw config.bad("unknown queue");
        };
    }

    /** The JDK's own policy, preceded by a note of what it is about to do. */
    private RejectedExecutionHandler policy(Line config) {
        RejectedExecutionHandler policy = switch (config.text("policy")) {
            case "abort" -> new ThreadPoolExecutor.AbortPolicy();
            case "caller-runs" -> new ThreadPoolExecutor.CallerRunsPolicy();
            case "discard" -> new ThreadPoolExecutor.DiscardPolicy();
            case "discard-oldest" -> new ThreadPoolExecutor.DiscardOldestPolicy();
            default -> throw config.bad("unknown policy");
        };
        return (entry, executor) -> {
            if (executor.isShutdown()) {
                drop(entry, "rejected", "closed");
            } else if (policy instanceof ThreadPoolExecutor.AbortPolicy) {
                drop(entry, "rejected", "rejected");
            } else if (policy instanceof ThreadPoolExecutor.DiscardPolicy) {
                drop(entry, "lost", "discarded");
            } else if (policy instanceof ThreadPoolExecutor.CallerRunsPolicy) {
                admission = "caller-ran";
            } else if (executor.getQueue().peek() instanceof Runnable oldest) {
                drop(oldest, "lost", "accepted evicted=" + taskOf(oldest).id);
            } else {
                throw config.bad("nothing to evict");
            }
            policy.rejectedExecution(entry, executor);
        };
    }

    private void drop(Runnable entry, String fate, String outcome) {
        taskOf(entry).fate = fate;
        admission = outcome;
    }

    private static Task taskOf(Runnable entry) {
        return entry instanceof Submitted submitted ? submitted.task : (Task) entry;
    }

    @Override
    public Observation step(Line step) throws InterruptedException {
        String outcome = switch (step.verb()) {
            case "execute", "submit" -> admit(step);
            case "finish", "fail" -> task(step).gate.open(step);
            case "cancel" -> cancel(step);
            case "remove" -> remove(task(step));
            case "purge" -> attempt(pool::purge);
            case "prestart" -> "started=" + (pool.prestartCoreThread() ? 1 : 0);
            case "prestart-all" -> "started=" + pool.prestartAllCoreThreads();
            case "set-core" -> attempt(() -> pool.setCorePoolSize(step.number(1)));
            case "set-max" -> attempt(() -> pool.setMaximumPoolSize(step.number(1)));
            case "core-timeout" -> attempt(() -> pool.allowCoreThreadTimeOut(step.has("yes")));
            case "expire" -> expire();
            case "shutdown" -> attempt(pool::shutdown);
            case "shutdown-now" ->
                    Observation.join("ok", Observation.list("returned", ids(pool.shutdownNow())));
            default -> throw step.bad("unknown step");
        };
        workers.settle(this::nothingOwed);
        return observe(outcome);
    }

    private Task task(Line step) {
        Task task = tasks.get(step.number(1));
        if (task == null || task.fate != null) {
            throw step.bad("no such task");
        }
        return task;
    }

    private String admit(Line step) throws InterruptedException {
        Task task = new Task(step);
        if (tasks.putIfAbsent(task.id, task) != null) {
            throw step.bad("the id is taken");
        }
        admission = "accepted";
        try {
            if (step.verb().equals("submit")) {
                pool.submit(task);
            } else {
                pool.execute(task);
            }
        } catch (RejectedExecutionException e) {
            return admission;
        }
        if (admission.equals("accepted")) {
            // A synchronous hand-over is invisible until the worker wakes.
            workers.settle(() -> task.taken || pool.getQueue().contains(task.queueEntry()));
        }
        return admission;
    }

    private String cancel(Line step) {
        Submitted future = task(step).future;
        if (future == null) {
            throw step.bad("the task has no future");
        }
        return String.valueOf(future.cancel(step.has("interrupt")));
    }

    private String remove(Task task) {
        boolean removed = pool.remove(task.queueEntry());
        if (removed) {
            task.fate = "removed";
        }
        return String.valueOf(removed);
    }

    private static String attempt(Runnable action) {
        try {
            action.run();
            return "ok";
        } catch (NumberFormatException e) {
            throw e;
        } catch (IllegalArgumentException e) {
            return "error";
        }
    }

    /** Shortens the keep-alive until nobody is waiting for it any more. */
    private String expire() throws InterruptedException {
        if (pool.getKeepAliveTime(NANOSECONDS) > 0) {
            pool.setKeepAliveTime(1, NANOSECONDS);
            workers.settle(() -> !workers.anyInTimedWait());
            pool.setKeepAliveTime(LONG_KEEP_ALIVE, NANOSECONDS);
        }
        return "ok";
    }

    private boolean nothingOwed() {
        return tasks.values().stream().noneMatch(task -> task.gate.isOpening())
                && (pool.getQueue().isEmpty() || pool.getActiveCount() == pool.getPoolSize());
    }

    private Observation observe(String outcome) {
        List<Runnable> queued = new ArrayList<>(pool.getQueue());
        if (pool.getQueue() instanceof PriorityBlockingQueue) {
            queued.sort(BY_PRIORITY);
        }
        SortedMap<Integer, String> fates = new TreeMap<>();
        for (Task task : tasks.values()) {
            if (task.fate != null) {
                fates.put(task.id, task.fate);
            } else if (task.future != null) {
                fates.put(task.id, Observation.futureState(task.future));
            }
        }
        return new Observation(outcome)
                .section(Observation.runState(pool),
                        "size=" + pool.getPoolSize(),
                        "active=" + pool.getActiveCount(),
                        "largest=" + pool.getLargestPoolSize(),
                        "completed=" + (pool.getCompletedTaskCount() - skipped.get()))
                .section(Observation.list("busy", idsWhere(Gate::isOccupied)),
                        Observation.list("queue", ids(queued)),
                        Observation.list("interrupted", idsWhere(Gate::sawInterrupt)))
                .fates(fates);
    }

    private static List<Integer> ids(List<Runnable> entries) {
        return entries.stream().map(entry -> taskOf(entry).id).toList();
    }

    private List<Integer> idsWhere(Predicate<Gate> test) {
        return tasks.keySet().stream().filter(id -> test.test(tasks.get(id).gate)).toList();
    }

    @Override
    public void tearDown() throws InterruptedException {
        pool.shutdownNow();
        tasks.values().forEach(task -> task.gate.abandon());
        workers.join();
    }
}
