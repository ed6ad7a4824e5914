package ucphrase;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/**
 * Queues a node's documents and sends them in batches, on a few of the server's generic threads.
 * Every document is finished exactly once, with an enrichment or with a problem.
 */
final class Forwarder {
    record Route(String index, List<String> fields, String target) {}

    record Limits(int timeoutMillis, int maxWaitMillis, int connections, int pendingBytes) {}

    private record Job(byte[] json, long queuedAt, boolean insists, BiConsumer<Object, String> finish, AtomicBoolean finished) {}

    private record Batch(Route route, List<Job> jobs) {}

    private static final Logger LOG = LogManager.getLogger(Forwarder.class);
    private static final int BATCH_DOCUMENTS = 96, BATCH_BYTES = 128 << 10, JOB_OVERHEAD_BYTES = 256;
    private static final long REST_AFTER_REFUSAL = 1_000, RETRY_MILLIS = 100, WARN_EVERY = 60_000;

    private final ServiceClient client;
    private final Limits limits;
    private final Consumer<Runnable> executor;
    private final BiFunction<Long, Runnable, Runnable> scheduler; // Returns a way to cancel.

    private final Map<Route, ArrayDeque<Job>> queues = new LinkedHashMap<>();
    private long pendingBytes, restUntil = now(), nextWarning = now();
    private int senders;

    Forwarder(ServiceClient client, Limits limits, Consumer<Runnable> executor, BiFunction<Long, Runnable, Runnable> scheduler) {
        this.client = client;
        this.limits = limits;
        this.executor = executor;
        this.scheduler = scheduler;
    }

    /** Never blocks. After a failure the service is left alone for a while, unless the caller insists. */
    void submit(Route route, byte[] json, boolean insist, BiConsumer<Object, String> finish) {
        String problem = null;
        boolean startSender = false;
        synchronized (this) {
            if (!insist && now() < restUntil) {
                problem = "the service failed a moment ago.";
            } else if (pendingBytes > limits.pendingBytes()) {
                problem = "too much text is waiting. Send less at once, or raise ucphrase.service.max_pending_bytes.";
                warn(problem);
            } else {
                pendingBytes += json.length + JOB_OVERHEAD_BYTES;
                Job job = new Job(json, now(), insist, finish, new AtomicBoolean());
                queues.computeIfAbsent(route, key -> new ArrayDeque<>()).add(job);
                startSender = senders < limits.connections();
                senders += startSender ? 1 : 0;
            }
        }
        if (problem != null) {
            finish.accept(null, problem);
        } else if (startSender) {
            try {
                executor.accept(this::sendAll);
            } catch (RuntimeException rejected) {
                synchronized (this) {
                    senders--;
                }
                giveUp(List.of(), "the node is shutting down.", 0);
            }
        }
    }

    private void sendAll() {
        for (Batch batch = take(); batch != null; batch = take()) {
            try {
                send(batch);
            } catch (SocketTimeoutException error) {
                giveUp(batch.jobs(), timedOut(), limits.timeoutMillis());
            } catch (IOException | RuntimeException error) {
                String problem = "the node cannot use the service at " + client.address() + " (" + error.getMessage()
                    + "). Start `ucphrase-index serve`, or set ucphrase.service.url.";
                giveUp(batch.jobs(), problem, REST_AFTER_REFUSAL);
            }
        }
    }

    /** Routes take turns. Null ends the sender. */
    private synchronized Batch take() {
        if (queues.isEmpty()) {
            senders--;
            return null;
        }
        Route route = queues.keySet().iterator().next();
        ArrayDeque<Job> queue = queues.remove(route);
        List<Job> jobs = new ArrayList<>();
        long bytes = 0;
        while (!queue.isEmpty() && jobs.size() < BATCH_DOCUMENTS
            && (jobs.isEmpty() || bytes + queue.peek().json().length <= BATCH_BYTES)) {
            bytes += queue.peek().json().length;
            jobs.add(queue.poll());
        }
        if (!queue.isEmpty()) {
            queues.put(route, queue);
        }
        return new Batch(route, jobs);
    }

    private void send(Batch batch) throws IOException {
        List<Job> jobs = batch.jobs();
        if (now() - jobs.get(jobs.size() - 1).queuedAt() > limits.maxWaitMillis()) {
            fail(jobs, "the service is too far behind. Give it more cores, or raise ucphrase.service.max_wait_ms.");
            return;
        }
        ServiceClient.Answer answer = call(batch);
        if (answer.status() == 200 && answer.body().get("results") instanceof List<?> results
            && results.size() == jobs.size()) {
            for (int i = 0; i < jobs.size(); i++) {
                Map<?, ?> result = (Map<?, ?>) results.get(i);
                Object enrichment = result.get("enrichment");
                finish(jobs.get(i), enrichment, enrichment instanceof Map ? null : String.valueOf(result.get("error")));
            }
        } else if (answer.status() == 401) {
            String problem = "the service wants another token. Add it to each node's keystore as ucphrase.service.token.";
            giveUp(jobs, problem, REST_AFTER_REFUSAL);
        } else {
            String problem = "the service answered " + answer.status() + ": " + answer.body().getOrDefault("error", "no results.");
            if (answer.status() == 429) {
                giveUp(jobs, problem, REST_AFTER_REFUSAL);
            } else {
                fail(jobs, problem);
            }
        }
    }

    /** Tries again while the service is busy. A long document gets more time. */
    private ServiceClient.Answer call(Batch batch) throws IOException {
        byte[] body = body(batch);
        int timeout = (int) Math.min(Integer.MAX_VALUE, limits.timeoutMillis() * (1L + (body.length >> 19)));
        long deadline = now() + timeout;
        AtomicReference<Runnable> breakOff = new AtomicReference<>(() -> {});
        Runnable cancel = scheduler.apply((long) timeout, () -> {
            giveUp(batch.jobs(), timedOut(), limits.timeoutMillis());
            breakOff.get().run();
        });
        try {
            ServiceClient.Answer answer = client.post(body, timeout, breakOff::set);
            while (answer.status() == 429 && now() + 2 * RETRY_MILLIS < deadline) {
                Thread.sleep(RETRY_MILLIS);
                answer = client.post(body, timeout, breakOff::set);
            }
            return answer;
        } catch (InterruptedException error) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted");
        } finally {
            cancel.run();
        }
    }

    private static byte[] body(Batch batch) throws IOException {
        Map<String, Object> head = new HashMap<>(Map.of("fields", batch.route().fields(), "target", batch.route().target()));
        head.put("index", batch.route().index());
        byte[] opening = Json.write(head);
        var out = new ByteArrayOutputStream();
        out.write(opening, 0, opening.length - 1);
        String separator = ",\"documents\":[";
        for (Job job : batch.jobs()) {
            out.write(separator.getBytes(StandardCharsets.US_ASCII));
            out.write(job.json());
            separator = ",";
        }
        out.write(new byte[] {']', '}'});
        return out.toByteArray();
    }

    private String timedOut() {
        return "the service at " + client.address() + " timed out. Check it, or raise ucphrase.service.timeout_ms.";
    }

    /** The service itself is at fault, so all that waits for it would fail in turn. */
    private void giveUp(List<Job> jobs, String problem, long restMillis) {
        List<Job> all = new ArrayList<>(jobs);
        synchronized (this) {
            restUntil = Math.max(restUntil, now() + restMillis);
            queues.values().forEach(all::addAll);
            queues.clear();
        }
        fail(all, problem);
    }

    private void fail(List<Job> jobs, String problem) {
        if (!jobs.stream().allMatch(Job::insists)) { // Those are rejected, and so are told why.
            warn(problem);
        }
        jobs.forEach(job -> finish(job, null, problem));
    }

    private void finish(Job job, Object enrichment, String problem) {
        if (job.finished().compareAndSet(false, true)) {
            synchronized (this) {
                pendingBytes -= job.json().length + JOB_OVERHEAD_BYTES;
            }
            try {
                job.finish().accept(enrichment, problem);
            } catch (RuntimeException error) {
                LOG.error("A pipeline failed after the ucphrase processor", error);
            }
        }
    }

    private synchronized void warn(String problem) {
        if (now() >= nextWarning) {
            nextWarning = now() + WARN_EVERY;
            LOG.warn("Documents are not being tagged: {}", problem);
        }
    }

    private static long now() {
        return System.nanoTime() / 1_000_000;
    }
}
