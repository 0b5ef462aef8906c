package jtid.regress.harness;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/** Waits on conditions, long enough that only a hang runs out of time on a busy machine. */
public final class Wait {
  public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("jtid.patience", 300));

  private Wait() {}

  public static void until(String what, Callable<Boolean> condition) {
    Awaitility.await(what)
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(PATIENCE)
        .until(condition);
  }
}
