package jtid.cli.compare;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import jtid.cli.connect.Row;
import jtid.cli.connect.Session;
import jtid.cli.measure.IndexScan;
import jtid.cli.measure.Samples;
import jtid.cli.measure.Stores;

/**
 * What a whole vacuum of one heap would gain, estimated from its index scans.
 *
 * <p>Measured: the heap scan, each store's build and index scans, and the JVM's start. Estimated
 * from the heap scan's cost per page, and the same on both sides: rewriting index pages and
 * vacuuming heap pages. An index that wasn't measured gains nothing.
 */
record Estimate(Target target, List<IndexScan> scans, Conditions conditions) {
  /**
   * Stock skips the indexes if under this share of the pages has dead line pointers, in under 32
   * MB.
   */
  private static final double BYPASS_PAGES = 0.02;

  private static final double BYPASS_BYTES = 32 << 20;
  private static final double MEGABYTE = 1 << 20;

  /** Vacuuming a heap page, as a share of scanning it, which has already pruned and dirtied it. */
  private static final double HEAP_VACUUM_COST = 0.25;

  /**
   * The server's side of the estimate.
   *
   * @param workers the most that a vacuum may use
   * @param parallelPages the size from which a table gets workers
   * @param cStores the stores that need no JVM
   */
  record Conditions(double jvmStartMs, int workers, long parallelPages, Set<String> cStores) {
    static Conditions of(Session session) {
      Row row =
          session.row(
              """
              SELECT start_ms, least(current_setting('max_parallel_maintenance_workers')::int,
                                     current_setting('max_parallel_workers')::int) AS workers,
                     setting::bigint AS pages
              FROM jtid.jvm(), pg_settings WHERE name = 'min_parallel_table_scan_size'
              """);
      List<String> cStores =
          session.texts("SELECT store FROM jtid.stores() WHERE lower(language) = 'c'");
      return new Conditions(
          row.has("start_ms") ? row.number("start_ms") : 0,
          (int) row.integer("workers"),
          row.integer("pages"),
          Set.copyOf(cStores));
    }

    Conditions withRunningJvm() {
      return new Conditions(0, workers, parallelPages, cStores);
    }
  }

  /** Milliseconds in each phase. Setup is the store's build and the JVM's start. */
  record Phases(double heapScan, double indexes, double heapVacuum, double setup) {
    double total() {
      return heapScan + indexes + heapVacuum + setup;
    }
  }

  double deadTids() {
    return most(Stores.BUILTIN, "dead_tids");
  }

  /** Whether a vacuum would scan the indexes at all. */
  boolean needsIndexPass() {
    return deadTids() > 0
        && (deadShare() >= BYPASS_PAGES || memory(Stores.BUILTIN) >= BYPASS_BYTES);
  }

  double memory(String store) {
    return most(store, "memory_bytes");
  }

  long passes(String store) {
    return Math.max(1, Math.round(most(store, "index_passes")));
  }

  /** The server's store grows in blocks of up to a sixteenth of the limit, so leave that room. */
  long onePassMegabytes() {
    return Math.max(1, (long) Math.ceil(memory(Stores.BUILTIN) * 16 / 15 / MEGABYTE));
  }

  int workers() {
    return target.pages() >= conditions.parallelPages() ? conditions.workers() : 0;
  }

  int measuredIndexes() {
    return (int) of(Stores.BUILTIN).count();
  }

  /** Stock, whose workers can take only indexes. */
  Phases stock(int workers) {
    return new Phases(
        heapScanMs(),
        indexesMs(Stores.BUILTIN, workers),
        heapScanMs() * heapVacuumShare(),
        most(Stores.BUILTIN, "build_ms"));
  }

  /** VACUUM (JTID), whose workers also split the heap phases; here, without any loss. */
  Phases jtid(String store, int workers) {
    double jvm = conditions.cStores().contains(store) ? 0 : conditions.jvmStartMs();
    double heapScan = heapScanMs() / (workers + 1);
    return new Phases(
        heapScan,
        indexesMs(store, workers),
        heapScan * heapVacuumShare(),
        most(store, "build_ms") + jvm);
  }

  private double indexesMs(String store, int workers) {
    double msPerPage = heapScanMs() / Math.max(1, most(Stores.BUILTIN, "heap_blocks"));
    List<Double> times = new ArrayList<>();
    long measuredPages = 0;
    for (IndexScan scan : of(store).toList()) {
      long pages =
          target.chosen().stream()
              .filter(index -> index.name().equals(scan.index()))
              .mapToLong(Target.Index::pages)
              .sum();
      measuredPages += pages;
      times.add(
          passes(store) * scan.figure("scan_ms")
              + Math.min((double) pages, scan.figure("matched")) * msPerPage);
    }
    double scanMsPerPage = IndexScan.totalMs(scans, Stores.BUILTIN) / Math.max(1, measuredPages);
    int others = target.indexCount() - times.size();
    double othersMs =
        (target.allIndexPages() - measuredPages) * (passes(store) * scanMsPerPage + msPerPage);
    times.addAll(Collections.nCopies(others, othersMs / Math.max(1, others)));
    // An index is never split, so workers can't finish before the slowest one does.
    double sum = times.stream().mapToDouble(Double::doubleValue).sum();
    return Math.max(Collections.max(times), sum / (workers + 1));
  }

  /** Each index has a heap scan of its own. The first is the slowest, if it meets a cold cache. */
  private double heapScanMs() {
    return most(Stores.BUILTIN, "heap_scan_ms");
  }

  private double heapVacuumShare() {
    return HEAP_VACUUM_COST * deadShare();
  }

  private double deadShare() {
    return most(Stores.BUILTIN, "dead_blocks") / Math.max(1, most(Stores.BUILTIN, "heap_blocks"));
  }

  private double most(String store, String column) {
    return Samples.of(of(store).toList(), scan -> scan.figure(column)).max();
  }

  private Stream<IndexScan> of(String store) {
    return scans.stream().filter(scan -> scan.store().equals(store));
  }
}
