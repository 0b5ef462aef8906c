package jtid.cli.bench;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import jtid.cli.bench.run.Variant;
import jtid.cli.bench.server.Background;
import jtid.cli.connect.Row;
import jtid.cli.connect.Session;

/**
 * One real vacuum of a fresh copy, in a new connection.
 *
 * @param figures by the column names of {@code jtid.last_vacuum}; {@code total_ms} is the client's
 * @param handedToStock the tables that jtid passed on, each with the reason
 * @param didTheWork whether the contestant itself vacuumed any table
 */
record VacuumRun(Map<String, Double> figures, List<String> handedToStock, boolean didTheWork) {
  /** The contestant that is plain VACUUM. Every other one is a store. */
  static final String STOCK = "stock";

  private static final String TOTALS =
      """
      SELECT sum(heap_scan_ms) AS heap_scan_ms, sum(index_vacuum_ms) AS index_vacuum_ms,
             sum(heap_vacuum_ms) AS heap_vacuum_ms, sum(finish_ms) AS finish_ms,
             max(jvm_start_ms) AS jvm_start_ms, max(index_passes) AS index_passes,
             max(workers) AS workers, max(memory_bytes) AS memory_bytes,
             sum(spilled_bytes) AS spilled_bytes, sum(dead_tids) AS dead_tids
      FROM jtid.last_vacuum WHERE store <> 'stock'
      """;

  double figure(String name) {
    return figures.getOrDefault(name, Double.NaN);
  }

  static VacuumRun of(Original.Built built, String contestant, Variant variant) {
    Map<String, Double> figures = new HashMap<>();
    try (Session session = built.connectToCopy()) {
      session.set("lc_messages", "C");
      String sql = statement(session, built, contestant, variant);
      String walStart = session.text("SELECT pg_current_wal_insert_lsn()");
      PhaseSampler sampler =
          new PhaseSampler((int) session.row("SELECT pg_backend_pid() AS pid").integer("pid"));
      List<String> notices;
      double totalMs;
      try (RandomWriter writer = RandomWriter.startIfBusy(built);
          Background _ = new Background(warmed(built.server().connect()), sampler::sample)) {
        long updatesBefore = writer.updates();
        long start = System.nanoTime();
        notices = session.execute(sql);
        totalMs = (System.nanoTime() - start) / 1e6;
        if (built.workload().is(TableWorkload.Trait.BUSY)) {
          figures.put("updates_per_second", (writer.updates() - updatesBefore) * 1000 / totalMs);
        }
      }
      figures.put("total_ms", totalMs);
      figures.put(
          "wal_bytes",
          session
              .row("SELECT pg_current_wal_insert_lsn() - ?::pg_lsn AS bytes", walStart)
              .number("bytes"));
      if (!contestant.equals(STOCK)) {
        return withLastVacuum(session, figures);
      }
      for (Phase phase : Phase.values()) {
        figures.put(phase.column, sampler.milliseconds(phase, totalMs));
      }
      figures.put("memory_bytes", sampler.peakBytes());
      figures.put("index_passes", numbers(notices, "index scans: (\\d+)").max().orElse(Double.NaN));
      figures.put("workers", numbers(notices, "launched (\\d+) parallel").max().orElse(0));
      figures.put("dead_tids", numbers(notices, "(\\d+) dead item identifiers").sum());
      return new VacuumRun(figures, List.of(), true);
    }
  }

  /** A connection's first look at a view loads catalogs, which mustn't happen during the vacuum. */
  private static Session warmed(Session session) {
    session.execute("TABLE pg_stat_progress_vacuum");
    return session;
  }

  private static String statement(
      Session session, Original.Built built, String contestant, Variant variant) {
    StringJoiner options = new StringJoiner(", ", "VACUUM (", ") ").add("VERBOSE");
    options.add(
        contestant.equals(STOCK)
            ? "JTID off"
            : "JTID " + session.text("SELECT quote_literal(?)", contestant));
    if (!variant.parallel().equals(Variant.DEFAULT)) {
      options.add("PARALLEL " + variant.parallel());
    }
    if (built.workload().is(TableWorkload.Trait.UNTRUNCATED)) {
      options.add("TRUNCATE off");
    }
    return options + String.join(", ", built.tables());
  }

  private static VacuumRun withLastVacuum(Session session, Map<String, Double> figures) {
    Row totals = session.row(TOTALS);
    totals.columns().keySet().forEach(column -> figures.put(column, totals.numberOrNaN(column)));
    String tables = " FROM jtid.last_vacuum WHERE NOT starts_with(relation, 'pg_toast.') AND ";
    return new VacuumRun(
        figures,
        session.texts(
            "SELECT format('%s (%s)', relation, fallback_reason)" + tables + "store = 'stock'"),
        !session.rows("SELECT" + tables + "store <> 'stock'").isEmpty());
  }

  private static DoubleStream numbers(List<String> notices, String pattern) {
    return Pattern.compile(pattern)
        .matcher(String.join("\n", notices))
        .results()
        .mapToDouble(found -> Double.parseDouble(found.group(1)));
  }
}
