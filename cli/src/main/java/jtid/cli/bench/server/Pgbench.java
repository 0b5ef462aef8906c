package jtid.cli.bench.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import jtid.cli.connect.Session;
import jtid.cli.console.Failure;
import jtid.cli.measure.Samples;

/**
 * Runs pgbench beside a vacuum, on tables of its own in the server's first database. It keeps a
 * fixed rate, so a stall counts against every transaction that was due meanwhile.
 */
public final class Pgbench implements AutoCloseable {
  private static final String CLIENTS = "4";
  private static final String CONNECTED =
      "SELECT FROM pg_stat_activity WHERE application_name = 'pgbench'";

  private final Process process;
  private final Path errors = Throwaway.directory().resolve("pgbench.errors");
  private final Path log;

  /** Returns once all its clients have connected. */
  public Pgbench(Throwaway server, int transactionsPerSecond) {
    String program = Throwaway.program("pgbench").toString();
    Path prefix = Throwaway.directory().resolve("pgbench");
    try {
      process =
          new ProcessBuilder(
                  program,
                  "--no-vacuum",
                  "--client=" + CLIENTS,
                  "--time=86400",
                  "--rate=" + transactionsPerSecond,
                  "--log",
                  "--log-prefix=" + prefix)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .redirectError(errors.toFile())
              .start();
    } catch (IOException e) {
      throw new Failure("can't run pgbench: " + e.getMessage(), "", e);
    }
    log = Path.of(prefix + "." + process.pid());
    try (Session session = server.connect()) {
      while (process.isAlive() && session.rows(CONNECTED).size() < Integer.parseInt(CLIENTS)) {
        session.execute("SELECT pg_sleep(0.02)");
      }
    } catch (Failure e) {
      process.destroy();
      throw e;
    }
  }

  /** Makes pgbench's tables afresh, with a branch for each client. */
  public static void initialize() {
    ChildProcess.run(
        "pgbench couldn't make its tables",
        new ProcessBuilder(
            Throwaway.program("pgbench").toString(),
            "--initialize",
            "--quiet",
            "--scale=" + CLIENTS));
  }

  /** Stops it, and returns the milliseconds of each transaction that overlapped the interval. */
  public Samples finish(Instant from, Instant to) {
    if (process.isAlive()) {
      // Its own timer's signal, at which it finishes its transactions and completes the log.
      ChildProcess.run(
          "can't stop pgbench", new ProcessBuilder("sh", "-c", "kill -ALRM " + process.pid()));
    }
    try {
      if (process.onExit().join().exitValue() != 0) {
        throw new Failure("pgbench failed: " + String.join(" ", Files.readAllLines(errors)));
      }
      List<String> lines = Files.readAllLines(log);
      Files.delete(log);
      return latencies(lines, from, to);
    } catch (IOException e) {
      throw Failure.ofFile("read", log, e);
    }
  }

  /** A line has the client, a count, the latency in µs, the script, and the end in s and µs. */
  static Samples latencies(List<String> lines, Instant from, Instant to) {
    List<Double> latencies = new ArrayList<>();
    for (String line : lines) {
      String[] fields = line.split(" ", -1);
      long micros = Long.parseLong(fields[2]);
      Instant end =
          Instant.ofEpochSecond(Long.parseLong(fields[4]), Long.parseLong(fields[5]) * 1000);
      if (end.isAfter(from) && end.minusNanos(micros * 1000).isBefore(to)) {
        latencies.add(micros / 1000.0);
      }
    }
    return new Samples(latencies);
  }

  @Override
  public void close() {
    process.destroy();
  }
}
