package jtid.cli.bench;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jtid.cli.bench.server.Throwaway;
import jtid.cli.connect.Session;
import jtid.cli.console.Failure;
import jtid.cli.console.Progress;

/** The database that holds a workload's tables, which is only ever copied. */
final class Original {
  private static final String NAME = "jtid_original";
  private static final String SHARED_LOAD = "jtid_loaded";
  private static final String COPY = "jtid_copy";
  private static final long MEGABYTE = 1 << 20;
  private static final List<String> EXTENSIONS =
      List.of("jtid", "pg_prewarm", "pageinspect", "pg_visibility", "amcheck");

  private static final String TABLES =
      """
      SELECT format('%I.%I', nspname, relname)
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE relkind IN ('r', 'm') AND relispopulated AND relpersistence <> 't'
        AND nspname NOT IN ('pg_catalog', 'information_schema')
      ORDER BY 1
      """;

  /** The tables, their TOAST tables, and the indexes of both. */
  static final String RELATIONS =
      """
      WITH heaps AS (SELECT unnest(ARRAY[oid, nullif(reltoastrelid, 0)]) AS oid
                     FROM pg_class WHERE oid = ANY (?::text[]::regclass[])),
      relations AS (SELECT oid FROM heaps WHERE oid IS NOT NULL
                    UNION ALL SELECT indexrelid FROM pg_index
                              WHERE indisvalid AND indrelid IN (TABLE heaps))
      """;

  private final Throwaway server;
  private List<String> sharedLoad = List.of();

  Original(Throwaway server) {
    this.server = server;
  }

  /** A workload that has been built. Its size counts tables, TOAST and indexes. */
  record Built(Throwaway server, TableWorkload workload, List<String> tables, long bytes) {
    /** Restarts the server with buffers that suit the tables, and returns their size. */
    String configure(Map<String, String> settings) {
      long wanted =
          workload.is(TableWorkload.Trait.COLD) ? bytes / 10 : bytes + bytes / 8 + 128 * MEGABYTE;
      long megabytes = Math.clamp(wanted, MEGABYTE, Throwaway.memoryBytes() * 2 / 5) / MEGABYTE;
      Map<String, String> all = new HashMap<>(settings);
      String buffers = all.computeIfAbsent("shared_buffers", _ -> megabytes + "MB");
      server.restartWith(all);
      return buffers;
    }

    /**
     * Replaces the last copy with a new one: checkpointed, and prewarmed unless it is to be cold.
     */
    void freshCopy() {
      server.copy(NAME, COPY);
      if (!workload.is(TableWorkload.Trait.COLD)) {
        try (Session session = inspectCopy()) {
          session.rows(RELATIONS + "SELECT sum(pg_prewarm(oid)) FROM relations", tables);
        }
      }
    }

    Session connectToCopy() {
      return server.connect(COPY);
    }

    /** A connection that finds the extensions' functions, wherever a setup file has put them. */
    Session inspectCopy() {
      Session session = connectToCopy();
      session.set(
          "search_path",
          session.text(
              "SELECT string_agg(DISTINCT extnamespace::regnamespace::text, ',') FROM pg_extension"));
      return session;
    }
  }

  /** Builds a workload in place of the last one, keeping its load if the next has the same. */
  Built build(TableWorkload workload, boolean keepLoad) {
    server.drop(COPY);
    Progress.status(workload.name() + ": building the table");
    if (!sharedLoad.isEmpty() && sharedLoad.equals(workload.load())) {
      server.copy(SHARED_LOAD, NAME);
    } else {
      server.copy("template0", NAME);
      run(workload.load());
      workload.setup().ifPresent(file -> file.run(NAME));
      if (keepLoad) {
        sharedLoad = List.of();
        server.copy(NAME, SHARED_LOAD);
        sharedLoad = workload.load();
      }
    }
    if (!keepLoad) {
      server.drop(SHARED_LOAD);
      sharedLoad = List.of();
    }
    Progress.status(workload.name() + ": deleting rows");
    run(workload.churn());
    return describe(workload);
  }

  private void run(List<String> statements) {
    try (Session session = server.connect(NAME)) {
      session.set(
          "maintenance_work_mem",
          Math.clamp(Throwaway.memoryBytes() / 8 / MEGABYTE, 64, 2047) + "MB");
      session.set("synchronize_seqscans", "off");
      session.set("jit", "off");
      session.execute("SELECT setseed(0)");
      statements.forEach(session::execute);
    }
  }

  private Built describe(TableWorkload workload) {
    try (Session session = server.connect(NAME)) {
      List<String> tables = session.texts(TABLES);
      if (tables.isEmpty()) {
        throw new Failure(
            "it left no table in its database: create lasting tables, commit, and don't \\connect elsewhere");
      }
      EXTENSIONS.forEach(
          extension -> session.execute("CREATE EXTENSION IF NOT EXISTS " + extension));
      long bytes =
          session
              .row(RELATIONS + "SELECT sum(pg_relation_size(oid)) AS bytes FROM relations", tables)
              .integer("bytes");
      Throwaway.requireDisk(workload.is(TableWorkload.Trait.LOGGED) ? 3 * bytes : bytes, "a copy");
      return new Built(server, workload, tables, bytes);
    }
  }
}
