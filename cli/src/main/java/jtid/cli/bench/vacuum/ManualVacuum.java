package jtid.cli.bench.vacuum;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import jtid.cli.bench.run.Variant;
import jtid.cli.bench.server.Background;
import jtid.cli.bench.tables.BuiltTables;
import jtid.cli.bench.tables.Table;
import jtid.cli.bench.tables.TableWorkload;
import jtid.cli.connect.Row;
import jtid.cli.connect.Session;

/**
 * Times VACUUM on the current copy, in a new connection, with a statement for each table.
 *
 * @param isWatched whether a {@link PhaseSampler} runs beside it
 */
record ManualVacuum(BuiltTables built, Contestant contestant, Variant variant, boolean isWatched) {
  private static final String JTID_FIGURES =
      """
      SELECT sum(heap_scan_ms) AS heap_scan_ms, sum(index_vacuum_ms) AS index_vacuum_ms,
             sum(heap_vacuum_ms) AS heap_vacuum_ms, sum(finish_ms) AS finish_ms,
             max(jvm_start_ms) AS jvm_start_ms, max(index_passes) AS index_passes,
             max(workers) AS workers, max(memory_bytes) AS memory_bytes,
             sum(spilled_bytes) AS spilled_bytes, sum(dead_tids) AS dead_tids,
             sum(tuples_removed) AS tuples_removed
      FROM jtid.last_vacuum WHERE store <> 'stock'
      """;

  private static final String TABLES =
      "SELECT relation, store, fallback_reason FROM jtid.last_vacuum WHERE NOT starts_with(relation, 'pg_toast.')";

  VacuumRun run() {
    try (Session session = built.connectToCopy()) {
      session.set("lc_messages", "C");
      String walStart = session.text("SELECT pg_current_wal_insert_lsn()");
      VacuumRun run = isWatched ? vacuumWatched(session) : vacuumBesideWriter(session);
      String wal = "SELECT pg_current_wal_insert_lsn() - ?::pg_lsn AS bytes";
      run.figures().put("wal_bytes", session.row(wal, walStart).number("bytes"));
      return run;
    }
  }

  private VacuumRun vacuumWatched(Session session) {
    PhaseSampler sampler =
        new PhaseSampler((int) session.row("SELECT pg_backend_pid() AS pid").integer("pid"));
    Session watcher = built.server().connect();
    // A connection's first look at a view loads catalogs, which mustn't happen during the vacuum.
    watcher.execute("TABLE pg_stat_progress_vacuum");
    VacuumRun run;
    try (Background _ = new Background(watcher, sampler::sample)) {
      run = vacuumBesideWriter(session);
    }
    if (!run.usedJtid()) {
      for (Phase phase : Phase.values()) {
        run.figures().put(phase.column, sampler.milliseconds(phase, run.figure(VacuumRun.TOTAL)));
      }
      run.figures().put("memory_bytes", sampler.peakBytes());
    }
    return run;
  }

  private VacuumRun vacuumBesideWriter(Session session) {
    try (RandomWriter writer = RandomWriter.startIfBusy(built)) {
      long updatesBefore = writer.updates();
      VacuumRun run = vacuum(session);
      if (built.workload().is(TableWorkload.Trait.BUSY)) {
        run.figures()
            .put(
                "updates_per_second",
                (writer.updates() - updatesBefore) * 1000 / run.figure(VacuumRun.TOTAL));
      }
      return run;
    }
  }

  private VacuumRun vacuum(Session session) {
    String command = command(session);
    Map<String, VacuumRun> tables = new LinkedHashMap<>();
    for (Table table : built.tables()) {
      String sql = command + String.join(", ", table.leaves());
      long start = System.nanoTime();
      List<String> notices = session.execute(sql);
      double totalMs = (System.nanoTime() - start) / 1e6;
      Map<String, Double> figures = new ServerReport(String.join("\n", notices)).counts();
      figures.put(VacuumRun.TOTAL, totalMs);
      figures.put(VacuumRun.ENDED, (double) System.currentTimeMillis());
      tables.put(
          table.name(),
          contestant.isStock() ? VacuumRun.byStock(figures) : withLastVacuum(session, figures));
    }
    return VacuumRun.sumOf(tables);
  }

  private String command(Session session) {
    StringJoiner options = new StringJoiner(", ", "VACUUM (", ") ").add("VERBOSE");
    options.add(
        "JTID "
            + session.text(
                "SELECT quote_literal(?::text)", contestant.isStock() ? "off" : contestant.name()));
    if (!variant.parallel().equals(Variant.DEFAULT)) {
      options.add("PARALLEL " + variant.parallel());
    }
    built.workload().vacuumOptions().forEach(options::add);
    return options.toString();
  }

  private static VacuumRun withLastVacuum(Session session, Map<String, Double> figures) {
    VacuumRun run = VacuumRun.byJtid(session.rows(TABLES), figures);
    if (run.usedJtid()) {
      Row own = session.row(JTID_FIGURES);
      own.columns().keySet().forEach(column -> figures.put(column, own.numberOrNaN(column)));
    }
    return run;
  }
}
