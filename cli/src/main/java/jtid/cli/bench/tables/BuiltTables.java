package jtid.cli.bench.tables;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import jtid.cli.bench.server.Throwaway;
import jtid.cli.connect.Session;

/** A workload whose tables have been built. Every measurement works on a copy of them. */
public record BuiltTables(Throwaway server, TableWorkload workload, List<Table> tables) {
  public static final String COPY = "jtid_copy";
  private static final long MEGABYTE = 1 << 20;

  /**
   * Reads so many bytes of the WAL segments that will be reused next. Overwriting one that has left
   * the kernel's cache takes new memory, which on a virtual machine can triple a vacuum's time.
   */
  private static final String PREWARM_WAL =
      """
      SELECT sum(length(pg_read_binary_file('pg_wal/' || name)))
      FROM (SELECT name, sum(size) OVER (ORDER BY name) - size AS earlier FROM pg_ls_waldir()
            WHERE name >= pg_walfile_name(pg_current_wal_insert_lsn()) AND name ~ '^[0-9A-F]{24}$') next
      WHERE earlier <= ?::bigint
      """;

  /** Of the tables with their indexes and TOAST. */
  public long bytes() {
    return tables.stream().mapToLong(Table::bytes).sum();
  }

  /** The tables that have storage: partitions in place of their parents. */
  public List<String> leaves() {
    return tables.stream().flatMap(table -> table.leaves().stream()).toList();
  }

  /** Restarts the server with settings that suit the tables, and returns shared_buffers. */
  public String configure(Map<String, String> given) {
    Map<String, String> all = settingsFor(workload, bytes(), workload.is(TableWorkload.Trait.COLD));
    all.putAll(workload.settings());
    all.putAll(given);
    server.restartWith(all);
    if (workload.isDurable()) {
      // The build ran without fsync, and the kernel mustn't write it back during a measurement.
      Throwaway.syncDisk();
    }
    return Objects.requireNonNull(all.get("shared_buffers"));
  }

  static Map<String, String> settingsFor(TableWorkload workload, long bytes, boolean cold) {
    long roomy = bytes + bytes / 8 + 128 * MEGABYTE;
    long buffers = Math.clamp(cold ? bytes / 10 : roomy, MEGABYTE, Throwaway.memoryBytes() * 2 / 5);
    Map<String, String> settings = new HashMap<>();
    settings.put("shared_buffers", buffers / MEGABYTE + "MB");
    if (workload.isDurable()) {
      settings.put("fsync", "on");
      settings.put("wal_recycle", "on");
      settings.put("wal_init_zero", "on");
      // As on a server that has run for a while, old segments are there for all of a vacuum's WAL.
      settings.put("min_wal_size", (2 * bytes / MEGABYTE + 80) + "MB");
    }
    return settings;
  }

  /**
   * Replaces the last copy with a new one: checkpointed, and prewarmed unless it is to be cold.
   *
   * @param counted whether it needs counts of live and dead tuples, which a copy doesn't inherit
   */
  public void freshCopy(boolean counted) {
    server.copy(TableBuilder.ORIGINAL, COPY);
    try (Session session = inspectCopy()) {
      if (counted) {
        // A small sample, since ANALYZE sets hint bits that the vacuum would otherwise have to.
        session.set("default_statistics_target", "2");
        session.execute("ANALYZE " + String.join(", ", leaves()));
        session.execute("CHECKPOINT");
      }
      if (workload.isDurable()) {
        session.rows(PREWARM_WAL, bytes());
      }
      if (!workload.is(TableWorkload.Trait.COLD)) {
        session.rows(Table.RELATIONS + "SELECT sum(pg_prewarm(oid)) FROM relations", leaves());
      }
    }
  }

  public Session connectToCopy() {
    return server.connect(COPY);
  }

  /** A connection that finds the extensions' functions, wherever a setup file has put them. */
  public Session inspectCopy() {
    Session session = connectToCopy();
    session.set(
        "search_path",
        session.text(
            "SELECT string_agg(DISTINCT extnamespace::regnamespace::text, ',') FROM pg_extension"));
    return session;
  }
}
