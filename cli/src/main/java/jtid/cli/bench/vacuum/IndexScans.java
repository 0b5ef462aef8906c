package jtid.cli.bench.vacuum;

import java.util.List;
import jtid.cli.bench.tables.BuiltTables;
import jtid.cli.bench.tables.TableWorkload;
import jtid.cli.connect.Session;
import jtid.cli.console.Progress;
import jtid.cli.measure.IndexScan;
import jtid.cli.measure.Stores;

/** A workload's indexes, each scanned with each store. */
public record IndexScans(TableWorkload workload, List<IndexScan> scans) {
  /** A scan may tidy its index, so it too works on a copy. */
  public static IndexScans run(BuiltTables built, List<String> stores, int runs) {
    Progress.status(built.workload().name() + ": scanning the indexes with each store");
    built.freshCopy(false);
    try (Session session = built.connectToCopy()) {
      String indexed =
          "SELECT t FROM unnest(?::text[]) t WHERE t::regclass IN (SELECT indrelid FROM pg_index WHERE indisvalid)";
      List<IndexScan> scans =
          session.texts(indexed, built.leaves()).stream()
              .flatMap(table -> IndexScan.run(session, table, stores, runs, List.of()).stream())
              .toList();
      // Without dead TIDs a store has nothing to look up, and its ratio would mean nothing.
      return new IndexScans(
          built.workload(), scans.stream().filter(scan -> scan.figure("dead_tids") > 0).toList());
    }
  }

  public List<String> stores() {
    return scans.stream().map(IndexScan::store).distinct().toList();
  }

  public double totalMs(String store) {
    return IndexScan.totalMs(scans, store);
  }

  public double speedup(String store) {
    return totalMs(Stores.BUILTIN) / totalMs(store);
  }
}
