package jtid.cli.bench.server;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import jtid.cli.connect.Session;
import jtid.cli.console.Failure;

/** Repeats a step on a thread and a connection of its own, until it is closed. */
public final class Background implements AutoCloseable {
  private final Session session;
  private final CountDownLatch stop = new CountDownLatch(1);
  private final CompletableFuture<Void> loop;

  /** Takes over the session. The step returns how long to wait before the next. */
  public Background(Session session, Function<Session, Duration> step) {
    this.session = session;
    loop =
        CompletableFuture.runAsync(
            () -> repeat(step), task -> Thread.ofPlatform().daemon().start(task));
  }

  private void repeat(Function<Session, Duration> step) {
    try {
      Duration pause;
      do {
        pause = step.apply(session);
      } while (!stop.await(pause.toNanos(), TimeUnit.NANOSECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Waits for the last step, and throws if any step failed. */
  @Override
  public void close() {
    stop.countDown();
    try (session) {
      loop.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof Failure failure ? failure : e;
    }
  }
}
