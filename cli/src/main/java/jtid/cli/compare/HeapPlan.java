package jtid.cli.compare;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import jtid.cli.connect.Row;
import jtid.cli.measure.IndexScan;

/**
 * What is known about the vacuum of one heap.
 *
 * @param row the table's row of {@code jtid.plan_vacuum}
 * @param indexes none if a vacuum would make no index pass
 * @param withJvm the values of JTID under which an earlier heap of the statement has started a JVM
 */
record HeapPlan(Row row, List<Index> indexes, Set<String> withJvm) {
  static final String STOCK = "stock";
  static final String AUTO = "auto";

  /** An index's row of {@code jtid.plan_vacuum}, and its scans, if it was measured. */
  record Index(Row row, List<IndexScan> scans) {
    Optional<IndexScan> scan(String store) {
      return scans.stream().filter(scan -> scan.store().equals(store)).findFirst();
    }
  }

  double figure(String column) {
    return row.number(column);
  }

  /** What would really run when this is asked for: stock, or a store. */
  String runs(String asked) {
    if (asked.equals(AUTO)) {
      return row.text("store");
    }
    return row.bool("stock_only") ? STOCK : asked;
  }

  boolean needsJvm(String asked, Conditions conditions) {
    String store = runs(asked);
    return !store.equals(STOCK) && !conditions.cStores().contains(store) && !indexes.isEmpty();
  }

  /** The server's store grows in steps, of up to an eighth of the limit where it is shared. */
  long onePassMegabytes() {
    double megabytes = figure("stock_memory_bytes") / Conditions.MEGABYTE;
    boolean shared = figure("stock_index_workers") > 0;
    return Math.max(1, (long) Math.ceil(shared ? megabytes * 8 / 7 + 1 : megabytes * 16 / 15));
  }
}
