package jtid.cli.compare;

import java.util.EnumSet;
import java.util.Set;
import jtid.cli.connect.Row;
import jtid.cli.connect.Session;

/**
 * The server's settings, and the ways in which an estimate departs from them.
 *
 * @param walMegabytesPerSecond what the disk under pg_wal is assumed to write and sync
 * @param cStores the stores that need no JVM
 */
record Conditions(
    Row settings, double walMegabytesPerSecond, Set<String> cStores, Set<Change> changes) {
  static final int PROMPT_WAL_WRITER_MS = 2;
  static final int LARGE_RING_MEGABYTES = 16;
  static final double MEGABYTE = 1 << 20;

  private static final double SLOW_DISK_FACTOR = 4;

  /** The server gives no buffer ring more than this share of shared_buffers. */
  private static final double RING_SHARE = 1.0 / 8;

  private static final String SETTINGS =
      """
      SELECT current_setting('fsync')::bool AS fsync,
             current_setting('block_size')::int AS page_bytes,
             pg_size_bytes(current_setting('shared_buffers')) AS shared_buffers,
             pg_size_bytes(current_setting('wal_buffers')) AS wal_buffers,
             pg_size_bytes(current_setting('vacuum_buffer_usage_limit')) AS ring,
             (SELECT setting::float8 FROM pg_settings WHERE name = 'wal_writer_delay') AS wal_writer_ms,
             (SELECT setting::float8 FROM pg_settings WHERE name = 'vacuum_cost_delay')
               / current_setting('vacuum_cost_limit')::int AS ms_per_cost,
             current_setting('vacuum_cost_page_hit')::int AS hit,
             current_setting('vacuum_cost_page_miss')::int AS miss,
             current_setting('vacuum_cost_page_dirty')::int AS dirty
      """;

  enum Change {
    NO_COST_DELAY,
    /** Enough maintenance_work_mem for one index pass. */
    ONE_PASS,
    LARGE_RING,
    PROMPT_WAL_WRITER,
    NO_WORKERS,
    SLOW_DISK
  }

  static Conditions of(Session session, double walMegabytesPerSecond) {
    return new Conditions(
        session.row(SETTINGS),
        walMegabytesPerSecond,
        Set.copyOf(session.texts("SELECT store FROM jtid.stores() WHERE lower(language) = 'c'")),
        Set.of());
  }

  Conditions with(Change change) {
    Set<Change> more = EnumSet.of(change);
    more.addAll(changes);
    return new Conditions(settings, walMegabytesPerSecond, cStores, more);
  }

  boolean has(Change change) {
    return changes.contains(change);
  }

  double diskMsPerMegabyte() {
    return settings.bool("fsync")
        ? 1000 / walMegabytesPerSecond * (has(Change.SLOW_DISK) ? SLOW_DISK_FACTOR : 1)
        : 0;
  }

  /** The most WAL that others write for a vacuum of this length: all the buffers, each round. */
  double walBytesLeftToWriter(double milliseconds) {
    double delay =
        has(Change.PROMPT_WAL_WRITER) ? PROMPT_WAL_WRITER_MS : settings.number("wal_writer_ms");
    return settings.number("wal_buffers") * (1 + milliseconds / delay);
  }

  double stockRingBytes() {
    double asked =
        has(Change.LARGE_RING) ? LARGE_RING_MEGABYTES * MEGABYTE : settings.number("ring");
    double buffers = settings.number("shared_buffers");
    return asked == 0 ? buffers : Math.min(asked, buffers * RING_SHARE);
  }

  /** What the cost delay sleeps for these pages, with the settings as they are. */
  double sleepMs(double visited, double read, double dirtied) {
    return settings.number("ms_per_cost")
        * ((visited - read) * settings.number("hit")
            + read * settings.number("miss")
            + dirtied * settings.number("dirty"));
  }
}
