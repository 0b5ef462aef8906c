package jtid.cli.compare;

import java.util.List;

/**
 * One heap to compare on: a table, a partition, or the TOAST table of either. Names are qualified
 * and quoted.
 *
 * @param chosen the indexes to scan
 */
record Target(long oid, String name, long pages, int pageBytes, List<Index> chosen) {
  record Index(long oid, String name, long pages, boolean isGin) {}

  long chosenPages() {
    return chosen.stream().mapToLong(Index::pages).sum();
  }

  /**
   * The table is read once, and again for each index; an index once to check, then for each store
   * and run.
   */
  double bytesToRead(int stores, int runs) {
    return (pages * (1.0 + chosen.size()) + chosenPages() * (1 + (double) stores * runs))
        * pageBytes;
  }
}
