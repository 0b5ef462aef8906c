package jtid.cli.compare;

import static jtid.cli.compare.Conditions.MEGABYTE;

import java.util.DoubleSummaryStatistics;
import java.util.EnumMap;
import java.util.Map;
import jtid.cli.compare.Conditions.Change;
import jtid.cli.compare.Cost.Limit;
import jtid.cli.connect.Row;
import jtid.cli.measure.Stores;

/**
 * Turns the plan for one heap into milliseconds, for stock or for jtid with one store.
 *
 * <p>Index scans and waits for the disk were timed on the server. All other work was counted there,
 * and is priced here, the same for both sides. jtid then differs in six ways: it takes shortcuts on
 * some heap pages, rewrites a btree leaf in one step, has workers for more of the work, leaves its
 * WAL to the WAL writer, looks TIDs up in another store, and may have to start a JVM.
 *
 * <p>The prices were fitted with {@code jtid bench --parts estimate}, which also checks them.
 */
final class CostModel {
  private static final double NS = 1e-6;
  private static final double US = 1e-3;

  private static final double HEAP_PAGE = 2 * US;
  private static final double TUPLE = 25 * NS;
  private static final double REMOVED_TUPLE = 30 * NS;
  private static final double FROZEN_TUPLE = 10 * NS;
  private static final double DEAD_TID = 15 * NS;
  private static final double DEAD_PAGE = 3 * US;

  /** The share of a tuple's price that jtid saves where a page is unchanged or wholly deleted. */
  private static final double SHORTCUT = 0.8;

  private static final double UNMEASURED_INDEX_PAGE = 5 * US;
  private static final double CHANGED_INDEX_PAGE = 2 * US;
  private static final double DELETED_ENTRY = 15 * NS;

  /** The share of those two prices that is left in jtid's own btree pass. */
  private static final double DELETED_IN_ONE_STEP = 0.7;

  /** The server moves a leaf's tuples again for each posting list that it shortens. */
  private static final double SHORTENED_LIST = 0.6 * US;

  /** The share of that price that is left in jtid's own btree pass. */
  private static final double SHORTENED_IN_ONE_STEP = 0.15;

  /** What the block filter saves on an entry whose heap page has no dead item. */
  private static final double FILTERED_LOOKUP = 5 * NS;

  /** A page from the kernel's cache, and back to it. */
  private static final double READ = 3 * US;

  private static final double WRITE = 5 * US;

  /** A read that takes longer has waited for the disk, which workers aren't trusted to speed up. */
  private static final double SLOWEST_CACHED_READ = 10 * US;

  private static final double WAL_INSERT_PER_MEGABYTE = 0.5;
  private static final double WAL_WRITE_PER_MEGABYTE = 0.4;

  /** For each page that a ring of the default size evicts before its WAL is on disk. */
  private static final double WAL_FLUSH = 9 * US;

  private static final double DEFAULT_RING_BYTES = 2 * MEGABYTE;

  /** What each process beyond the first adds, if it has a CPU. */
  private static final double FURTHER_PROCESS = 0.6;

  private static final double RELATION = 0.5;
  private static final double WORKER_LAUNCH = 3;

  /** Its start, and compiling on a CPU that the vacuum wants. */
  private static final double NEW_JVM = 200;

  /** jtid's job queues take up to this share of maintenance_work_mem from the store. */
  private static final double QUEUE_SHARE = 1.0 / 8;

  /** The work of the two heap phases, or of the index passes. */
  private static final class Phase {
    double cpuMs;
    double indivisibleMs; // the least that the slowest index takes, however many workers there are
    double diskMs;
    double walBytes;
    double evictedPages;
    double changedPages;
  }

  private final HeapPlan plan;
  private final Conditions conditions;
  private final String store;
  private final boolean isStock;
  private final Map<Limit, Double> causes = new EnumMap<>(Limit.class);
  private double sleepMs;

  private CostModel(HeapPlan plan, Conditions conditions, String store) {
    this.plan = plan;
    this.conditions = conditions;
    this.store = store;
    isStock = store.equals(HeapPlan.STOCK);
  }

  /** The cost when stock, auto or a store is asked for. */
  static Cost of(HeapPlan plan, Conditions conditions, String asked) {
    boolean startsJvm = plan.needsJvm(asked, conditions) && !plan.withJvm().contains(asked);
    return new CostModel(plan, conditions, plan.runs(asked)).cost(startsJvm ? NEW_JVM : 0);
  }

  private Cost cost(double jvmMs) {
    Phase heap = heapWork();
    Phase indexes = indexWork();
    double heapMs = elapsed(heap, isStock ? 0 : plan.figure("workers"), 1 + passes());
    double indexMs = elapsed(indexes, indexWorkers(), passes());
    return new Cost(RELATION + heapMs, indexMs, jvmMs, charge(Limit.COST_DELAY, sleepMs), causes);
  }

  private Phase heapWork() {
    double pages = plan.figure("pages");
    double revisited = passes() > 0 ? plan.figure("dead_pages") : 0;
    double uncached = uncachedShare(plan.row());
    double shortcut = isStock ? 0 : SHORTCUT;
    double onDeletedPages = shortcut * plan.figure("deleted_page_tuples");
    double onUnchangedPages = shortcut * plan.figure("unchanged_page_tuples");
    Phase phase = new Phase();
    phase.cpuMs =
        charge(
            Limit.PRUNING,
            pages * HEAP_PAGE
                + (plan.figure("tuples") - onUnchangedPages - onDeletedPages) * TUPLE
                + (plan.figure("removed_tuples") - onDeletedPages) * REMOVED_TUPLE
                + plan.figure("frozen_tuples") * FROZEN_TUPLE
                + plan.figure("dead_tids") * DEAD_TID
                + revisited * DEAD_PAGE);
    double reads = (pages + revisited) * uncached;
    phase.cpuMs += charge(Limit.READS, reads * READ);
    phase.diskMs =
        charge(
            Limit.READS,
            Math.max(0, plan.figure("read_ms") - plan.figure("read_pages") * SLOWEST_CACHED_READ));
    double changed = plan.figure("changed_pages");
    // A page that has left the ring is dirtied a second time by the heap vacuum.
    double evicted = (changed + revisited) * uncached;
    double dirtied = evicted + Math.max(changed, revisited) * (1 - uncached);
    double walBytes = plan.figure("wal_bytes") - (isStock ? 0 : plan.figure("wal_bytes_saved"));
    phase.cpuMs += change(phase, dirtied, evicted, walBytes);
    sleepMs += sleep(pages + revisited, reads, dirtied);
    return phase;
  }

  private Phase indexWork() {
    Phase phase = new Phase();
    double passes = passes();
    DoubleSummaryStatistics sleeps = new DoubleSummaryStatistics();
    for (HeapPlan.Index index : plan.indexes()) {
      Row row = index.row();
      double changed = row.number("changed_pages");
      double deleted =
          index
              .scan(Stores.BUILTIN)
              .map(scan -> scan.figure("matched"))
              .orElse(plan.figure("dead_tids"));
      double scanMs = scanMs(index);
      double deletionMs =
          (changed * CHANGED_INDEX_PAGE + deleted * DELETED_ENTRY)
                  * (hasOwnPass(index) ? DELETED_IN_ONE_STEP : 1)
              + row.number("shortened_lists")
                  * SHORTENED_LIST
                  * (hasOwnPass(index) ? SHORTENED_IN_ONE_STEP : 1);
      double ms =
          charge(Limit.LOOKUPS, scanMs + deletionMs)
              + charge(Limit.MEMORY, (passes - 1) * scanMs)
              + change(phase, changed, changed * uncachedShare(row), row.number("wal_bytes"));
      phase.cpuMs += ms;
      double sharing = isStock ? 1 : speedOf(row.number("workers") + 1);
      phase.indivisibleMs = Math.max(phase.indivisibleMs, ms / sharing);
      sleeps.accept(
          sleep(passes * row.number("pages"), passes * row.number("read_pages"), changed));
    }
    // Stock's workers sleep at the same time, and so exceed the cost limit. jtid's keep to it.
    double sleepers = isStock ? allowed(indexWorkers()) + 1 : 1;
    sleepMs += Math.max(sleeps.getMax(), sleeps.getSum() / sleepers);
    return phase;
  }

  private boolean hasOwnPass(HeapPlan.Index index) {
    return !isStock && index.row().bool("own_btree_pass");
  }

  /** One pass without the cost delay. Where the store wasn't measured, it gains nothing. */
  private double scanMs(HeapPlan.Index index) {
    double pages = index.row().number("pages");
    double slept = conditions.sleepMs(pages, index.row().number("read_pages"), 0);
    return index
        .scan(store)
        .or(() -> index.scan(Stores.BUILTIN))
        .map(s -> filtered(Math.max(0, s.figure("scan_ms") - slept), s.figure("index_tids")))
        .orElse(pages * UNMEASURED_INDEX_PAGE);
  }

  /** A vacuum with builtin asks the block filter first, which the measured scan didn't. */
  private double filtered(double scanMs, double lookups) {
    if (!store.equals(Stores.BUILTIN)) {
      return scanMs;
    }
    double itemsPerPage =
        (plan.figure("tuples") + plan.figure("dead_tids")) / Math.max(1, plan.figure("pages"));
    double onCleanPages = Math.max(0, lookups - plan.figure("dead_pages") * itemsPerPage);
    return Math.max(scanMs / 2, scanMs - onCleanPages * FILTERED_LOOKUP);
  }

  private double passes() {
    double passes = plan.figure("stock_index_passes");
    if (passes == 0 || conditions.has(Change.ONE_PASS)) {
      return Math.min(passes, 1);
    }
    if (isStock) {
      return passes;
    }
    passes =
        store.equals(plan.runs(HeapPlan.AUTO))
            ? plan.figure("index_passes")
            : plan.indexes().stream()
                .flatMap(index -> index.scan(store).stream())
                .mapToDouble(scan -> scan.figure("index_passes"))
                .max()
                .orElse(passes);
    return passes > 1 ? Math.ceil(passes / (1 - QUEUE_SHARE)) : 1;
  }

  private double indexWorkers() {
    if (isStock) {
      return plan.figure("stock_index_workers");
    }
    boolean shareable =
        store.equals(Stores.BUILTIN) || store.equals(Stores.RADIX) || store.endsWith("_shared");
    return shareable ? plan.figure("index_workers") : 0;
  }

  /** Notes changed pages, and returns what logging them and writing them back costs the CPU. */
  private double change(Phase phase, double changed, double evicted, double walBytes) {
    phase.changedPages += changed;
    phase.evictedPages += evicted;
    phase.walBytes += walBytes;
    return charge(Limit.READS, evicted * WRITE)
        + charge(Limit.WAL, walBytes / MEGABYTE * WAL_INSERT_PER_MEGABYTE);
  }

  /**
   * The processes share the CPU's work. The WAL writer works beside them, but WAL that they have to
   * write or flush themselves holds them all up.
   */
  private double elapsed(Phase phase, double plannedWorkers, double launches) {
    double workers = allowed(plannedWorkers);
    double launchMs = workers > 0 ? WORKER_LAUNCH : 0;
    charge(Limit.MEMORY, launchMs * Math.max(0, passes() - 1));
    double busyMs = Math.max(phase.indivisibleMs, phase.cpuMs / speedOf(workers + 1));
    double waitMs = phase.diskMs + launches * launchMs;
    if (phase.walBytes == 0) {
      return busyMs + waitMs;
    }
    double megabytes = phase.walBytes / MEGABYTE;
    double writeMs =
        charge(Limit.WAL, megabytes * (WAL_WRITE_PER_MEGABYTE + conditions.diskMsPerMegabyte()));
    double flushingPages = phase.evictedPages * Math.min(1, DEFAULT_RING_BYTES / ringBytes());
    double byWriter =
        (1 - flushingPages / Math.max(1, phase.changedPages))
            * (isStock
                ? Math.min(1, conditions.walBytesLeftToWriter(busyMs + sleepMs) / phase.walBytes)
                : 1);
    double withWriterMs =
        (phase.cpuMs + byWriter * megabytes * WAL_WRITE_PER_MEGABYTE) / speedOf(workers + 2);
    // WAL is one stream, which more processes neither fill nor write faster.
    double streamMs = megabytes * WAL_INSERT_PER_MEGABYTE + byWriter * writeMs;
    return Math.max(Math.max(busyMs, withWriterMs), streamMs)
        + (1 - byWriter) * writeMs
        + charge(Limit.WAL, flushingPages * WAL_FLUSH)
        + waitMs;
  }

  private double allowed(double plannedWorkers) {
    return conditions.has(Change.NO_WORKERS) ? 0 : plannedWorkers;
  }

  private double ringBytes() {
    double own = plan.figure("ring_pages") * conditions.settings().number("page_bytes");
    return Math.max(conditions.stockRingBytes(), isStock ? 0 : own);
  }

  private double speedOf(double processes) {
    return 1 + FURTHER_PROCESS * (Math.min(processes, plan.figure("cpus")) - 1);
  }

  private double sleep(double visited, double read, double dirtied) {
    return conditions.has(Change.NO_COST_DELAY) ? 0 : conditions.sleepMs(visited, read, dirtied);
  }

  private static double uncachedShare(Row relation) {
    return relation.number("read_pages") / Math.max(1, relation.number("pages"));
  }

  private double charge(Limit cause, double milliseconds) {
    causes.merge(cause, milliseconds, Double::sum);
    return milliseconds;
  }
}
