package jtid.cli.bench.vacuum;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import jtid.cli.bench.server.Throwaway;
import jtid.cli.bench.tables.BuiltTables;
import jtid.cli.connect.Row;
import jtid.cli.connect.Session;
import jtid.cli.console.Failure;

/**
 * Has an autovacuum worker vacuum the current copy, and takes its figures from the server's log.
 */
record Autovacuum(BuiltTables built, Contestant contestant) {
  private static final Duration LONGEST_IDLE = Duration.ofSeconds(60);
  private static final Pattern REPORT =
      Pattern.compile(
          "automatic (aggressive )?vacuum of table \""
              + BuiltTables.COPY
              + "\\.public\\.t\".*?elapsed: [\\d.]+ s",
          Pattern.DOTALL);

  private static final String RUNNING =
      "SELECT FROM pg_stat_progress_vacuum WHERE datname = '" + BuiltTables.COPY + "'";

  private static final String HISTORY =
      """
      SELECT relation, store, fallback_reason, workers FROM jtid.vacuum_history
      WHERE trigger = 'autovacuum' AND relation = 'public.t' AND started >= ?::timestamptz
      ORDER BY started DESC LIMIT 1
      """;

  VacuumRun run() {
    Path log = Throwaway.directory().resolve("server.log");
    long logged = log.toFile().length();
    try (Session session = built.connectToCopy()) {
      String started = session.text("SELECT now()::text");
      session.execute(
          "ALTER TABLE public.t SET (autovacuum_vacuum_threshold = 0, autovacuum_vacuum_scale_factor = 0.01)");
      ServerReport report = await(session, "logged no report", () -> report(log, logged));
      Map<String, Double> figures = report.counts();
      figures.putAll(report.usage());
      figures.put(VacuumRun.ENDED, (double) log.toFile().lastModified());
      if (contestant.isStock()) {
        return VacuumRun.byStock(figures);
      }
      Row row =
          await(
              session,
              "left no row in jtid.vacuum_history",
              () -> session.rows(HISTORY, started).stream().findFirst());
      figures.put("workers", row.numberOrNaN("workers"));
      return VacuumRun.byJtid(List.of(row), figures);
    }
  }

  /** Waits for as long as the vacuum runs, and a limited time before and after. */
  private static <T> T await(Session session, String complaint, Supplier<Optional<T>> result) {
    for (long lastSeen = System.nanoTime();
        System.nanoTime() - lastSeen < LONGEST_IDLE.toNanos(); ) {
      Optional<T> found = result.get();
      if (found.isPresent()) {
        return found.get();
      }
      session.execute("SELECT pg_sleep(0.1)");
      if (!session.rows(RUNNING).isEmpty()) {
        lastSeen = System.nanoTime();
      }
    }
    throw new Failure(
        "autovacuum " + complaint + ": leave its thresholds and the server's logging out of --set");
  }

  private static Optional<ServerReport> report(Path log, long from) {
    try (InputStream in = Files.newInputStream(log)) {
      in.skipNBytes(from);
      return REPORT
          .matcher(new String(in.readAllBytes(), UTF_8))
          .results()
          .findFirst()
          .map(found -> new ServerReport(found.group()));
    } catch (IOException e) {
      throw Failure.ofFile("read", log, e);
    }
  }
}
