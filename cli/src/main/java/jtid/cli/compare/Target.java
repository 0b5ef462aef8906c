package jtid.cli.compare;

import java.util.List;

/**
 * One heap to compare on: a table, a partition, or the TOAST table of either. Names are qualified
 * and quoted.
 *
 * @param chosen the indexes to scan
 * @param allIndexPages the size of every index that a vacuum would scan
 */
record Target(
    String name,
    long pages,
    int pageBytes,
    List<Index> chosen,
    int indexCount,
    long allIndexPages) {
  record Index(long oid, String name, long pages, boolean isGin) {}

  long chosenPages() {
    return chosen.stream().mapToLong(Index::pages).sum();
  }

  /** The table is read once for each index; an index once to check, then for each store and run. */
  double bytesToRead(int stores, int runs) {
    return (pages * (double) chosen.size() + chosenPages() * (1 + (double) stores * runs))
        * pageBytes;
  }
}
