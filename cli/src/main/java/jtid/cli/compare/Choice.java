package jtid.cli.compare;

import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import jtid.cli.connect.Session;
import jtid.cli.console.Failure;

/**
 * The tables and indexes that the arguments choose, partitioned ones as their leaves.
 *
 * @param tables each with the table that stands for it in a VACUUM: the parent that was named, or
 *     itself
 * @param indexes empty if every index is wanted
 */
record Choice(Map<Long, Long> tables, Set<Long> indexes) {
  /** Looks the names up in the user's search path, then leaves the session with a safe one. */
  static Choice of(Session session, CompareOptions options) {
    Catalog catalog = new Catalog(session);
    session.execute("RESET search_path");
    List<Long> namedTables =
        options.tables.stream().map(name -> catalog.resolve(name, "table")).toList();
    List<Long> namedIndexes =
        options.indexes.stream().map(name -> catalog.resolve(name, "index")).toList();
    useSafeSearchPath(session);

    Map<Long, Long> tables = new LinkedHashMap<>();
    for (long named : namedTables) {
      catalog
          .tableLeaves(named)
          .forEach(leaf -> tables.putIfAbsent(leaf, catalog.mainTable(named)));
    }
    if (options.top != null) {
      catalog.mostDead(options.top).forEach(table -> tables.putIfAbsent(table, table));
    }
    boolean onlyIndexesNamed = namedTables.isEmpty() && options.top == null;
    Set<Long> indexes = new LinkedHashSet<>();
    Set<Long> indexedTables = new HashSet<>();
    for (long named : namedIndexes) {
      List<Long> leaves = catalog.indexLeaves(named);
      List<Long> owners = leaves.stream().map(catalog::tableOf).toList();
      if (onlyIndexesNamed) {
        owners.forEach(owner -> tables.putIfAbsent(owner, catalog.tableOf(named)));
      } else if (Collections.disjoint(tables.keySet(), owners)) {
        throw new Failure(
            catalog.name(named)
                + " belongs to none of the chosen tables: name its table, or no table at all");
      }
      indexes.addAll(leaves);
      indexedTables.addAll(owners);
    }
    if (!namedIndexes.isEmpty()) {
      tables.keySet().retainAll(indexedTables);
    }
    tables.keySet().forEach(catalog::requireMaintain);
    return new Choice(tables, indexes);
  }

  /** Keeps other roles' functions and operators out of this command's queries. */
  static void useSafeSearchPath(Session session) {
    session.set("search_path", "pg_catalog, pg_temp");
  }

  boolean wantsIndex(long index) {
    return indexes.isEmpty() || indexes.contains(index);
  }
}
