package jtid.cli.compare;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import jtid.cli.compare.Conditions.Change;
import jtid.cli.connect.Row;
import jtid.cli.measure.IndexScan;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.TypeConversionException;

/** Each case changes a few figures of one cached, unlogged table with a large index. */
class EstimateTest {
  private static final String TABLE =
      """
      pages=10000 read_pages=0 changed_pages=10000 wal_bytes=0 workers=0 store=radix stock_only=false
      index_workers=0 index_passes=1 stock_index_workers=0 stock_index_passes=1
      stock_memory_bytes=15728640 dead_tids=100000 dead_pages=10000 tuples=1000000
      unchanged_page_tuples=0 deleted_page_tuples=0 removed_tuples=100000 frozen_tuples=0
      wal_bytes_saved=0 read_ms=0 ring_pages=256 cpus=4
      """;
  private static final String INDEX =
      "pages=50000 read_pages=0 changed_pages=50000 wal_bytes=0 workers=0 own_btree_pass=false shortened_lists=0";
  private static final String SETTINGS =
      """
      fsync=true page_bytes=8192 shared_buffers=4e9 wal_buffers=16777216 ring=2097152
      wal_writer_ms=200 ms_per_cost=0 hit=1 miss=2 dirty=20
      """;
  private static final String LOGGED = "wal_bytes=400e6";
  private static final String JTID = "SELECT jtid.version(); VACUUM (JTID auto) t;";

  private static Row row(String usual, String changes) {
    Map<String, Object> columns = new HashMap<>();
    for (String pair : (usual + " " + changes).strip().split("\\s+", -1)) {
      String value = pair.substring(pair.indexOf('=') + 1);
      columns.put(
          pair.substring(0, pair.indexOf('=')),
          value.matches("true|false")
              ? (Object) Boolean.valueOf(value)
              : value.matches("\\d.*") ? (Object) Double.valueOf(value) : value);
    }
    return new Row(columns);
  }

  /** A scan with radix takes a quarter of the time. */
  private static HeapPlan heap(String table, String index, double scanMs, String... withJvm) {
    String scan = "index_tids=1e6 matched=100000 index_passes=1";
    List<IndexScan> scans =
        List.of(
            new IndexScan(row(scan, "store=builtin scan_ms=" + scanMs)),
            new IndexScan(row(scan, "store=radix scan_ms=" + scanMs / 4)));
    return new HeapPlan(
        row(TABLE, table), List.of(new HeapPlan.Index(row(INDEX, index), scans)), Set.of(withJvm));
  }

  private static Estimate estimate(String settings, HeapPlan... heaps) {
    return new Estimate(
        List.of(heaps), new Conditions(row(SETTINGS, settings), 2000, Set.of("builtin"), Set.of()));
  }

  private static String advice(Estimate estimate) {
    return Advice.of(estimate, "t", false).inOneLine();
  }

  private static String firstLine(Estimate estimate) {
    return Advice.of(estimate, "t", false).lines().getFirst();
  }

  @Test
  void slowLookupsRepayTheJvmAndFastOnesDoNot() {
    Estimate slow = estimate("", heap("", "", 2000));
    assertTrue(slow.speedup().ratio() > 2 && slow.speedup().ratio() < 4);
    assertEquals(
        List.of("gain", "lookups", JTID), List.of(slow.verdict(), slow.limit(), advice(slow)));
    Estimate fast = estimate("", heap("", "", 100));
    assertEquals(List.of("loss", "leave it to stock"), List.of(fast.verdict(), advice(fast)));
  }

  @Test
  void blockFilterSparesLookupsOnlyForPagesWithoutDeadItems() {
    Estimate everyPage = estimate("", heap("", "", 100));
    assertEquals(everyPage.cost("stock").indexMs(), everyPage.cost("builtin").indexMs());
    Estimate fewPages = estimate("", heap("dead_pages=1000", "", 100));
    // 890,000 entries point at other pages, and each saves 5 ns.
    assertEquals(4.45, fewPages.cost("stock").indexMs() - fewPages.cost("builtin").indexMs(), 1e-6);
  }

  @Test
  void onlyJtidsOwnPassShortensPostingListsCheaply() {
    Estimate serversLoop = estimate("", heap("", "shortened_lists=1e6", 100));
    Estimate ownPass = estimate("", heap("", "shortened_lists=1e6 own_btree_pass=true", 100));
    assertEquals(serversLoop.cost("stock").indexMs(), serversLoop.cost("builtin").indexMs());
    assertEquals(serversLoop.cost("stock").indexMs(), ownPass.cost("stock").indexMs());
    assertTrue(ownPass.cost("builtin").indexMs() < ownPass.cost("stock").indexMs() / 2);
  }

  @Test
  void tableThatIsHandedToStockGainsNothing() {
    Estimate estimate = estimate("", heap("store=stock stock_only=true", LOGGED, 2000));
    assertEquals(1, estimate.ratio("radix"));
    assertEquals("nothing to gain", estimate.verdict());
    assertFalse(advice(estimate).contains("JTID"));
  }

  @Test
  void statementStartsOneJvm() {
    HeapPlan first = heap("", "", 2000);
    assertEquals(
        estimate("", first).cost("auto").jvmMs(),
        estimate("", first, heap("", "", 2000, "auto")).cost("auto").jvmMs());
    assertEquals(0, estimate("", first).cost("builtin").jvmMs());
  }

  @Test
  void workersGainOnlyWithCpus() {
    String table = "store=builtin workers=2 tuples=1e8 ";
    assertTrue(firstLine(estimate("", heap(table, "", 100))).contains("idle CPUs for 2 workers"));
    assertFalse(firstLine(estimate("", heap("workers=2", "", 20000))).contains("workers"));
    assertEquals("needs workers", estimate("", heap(table, "", 100)).verdict());
    assertEquals("about even", estimate("", heap(table + "cpus=1", "", 100)).verdict());
  }

  @Test
  void walWriterDelayComesBeforeJtid() {
    HeapPlan heap = heap("store=builtin", LOGGED, 100);
    Estimate estimate = estimate("", heap);
    assertEquals(List.of("gain", "WAL"), List.of(estimate.verdict(), estimate.limit()));
    assertEquals(
        "ALTER SYSTEM SET wal_writer_delay = '2ms'; SELECT pg_reload_conf(); VACUUM t;",
        advice(estimate));
    assertTrue(Advice.of(estimate, "t", false).lines().getLast().contains("JTID auto"));
    assertEquals("leave it to stock", advice(estimate("wal_writer_ms=2", heap)));
    assertTrue(estimate.with(Change.SLOW_DISK).stockMs() > estimate.stockMs() + 300);
  }

  @Test
  void memoryComesBeforeJtid() {
    Estimate estimate = estimate("", heap("stock_index_passes=9", "", 2000));
    assertEquals("memory", estimate.limit());
    assertEquals("SET maintenance_work_mem = '16MB'; VACUUM t;", advice(estimate));
  }

  @Test
  void costDelayLeavesLittleToGain() {
    Estimate estimate = estimate("ms_per_cost=0.01", heap("workers=2", LOGGED, 2000));
    assertEquals(
        List.of("about even", "cost delay"), List.of(estimate.verdict(), estimate.limit()));
    assertTrue(advice(estimate).startsWith("SET vacuum_cost_delay = 0;"));
  }

  @Test
  void onlyStocksIndexWorkersSleepAtTheSameTime() {
    HeapPlan one = heap("store=builtin index_workers=1 stock_index_workers=1", "", 100);
    HeapPlan.Index index = one.indexes().getFirst();
    Estimate estimate =
        estimate("ms_per_cost=0.01", new HeapPlan(one.row(), List.of(index, index), Set.of()));
    // The heap costs 2,200 ms of sleep, and each index 10,500.
    assertEquals(12_700, estimate.cost("stock").sleepMs(), 1e-6);
    assertEquals(23_200, estimate.cost("auto").sleepMs(), 1e-6);
    assertEquals(23_200, estimate.with(Change.NO_WORKERS).cost("stock").sleepMs(), 1e-6);
    assertEquals("loss", estimate.verdict());
  }

  @Test
  void uncachedLoggedTableWantsALargerRing() {
    Estimate estimate = estimate("", heap("store=builtin", LOGGED + " read_pages=50000", 200));
    assertTrue(advice(estimate).endsWith("VACUUM (BUFFER_USAGE_LIMIT '16MB') t;"));
  }

  @Test
  void waitingForTheDiskIsNotShared() {
    Estimate estimate = estimate("", heap("workers=2 read_pages=10000 read_ms=20000", "", 2000));
    assertEquals(List.of("about even", "reads"), List.of(estimate.verdict(), estimate.limit()));
  }

  @Test
  void timesHaveUnits() {
    TimeSpan span = new TimeSpan();
    assertEquals(
        List.of(500L, 1500L, 600_000L, 30_000L, 0L),
        Stream.of("500ms", "1.5s", "10 min", "30", "0")
            .map(text -> span.convert(text).toMillis())
            .toList());
    assertThrows(TypeConversionException.class, () -> span.convert("-1s"));
  }
}
