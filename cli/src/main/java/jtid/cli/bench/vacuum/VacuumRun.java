package jtid.cli.bench.vacuum;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import jtid.cli.connect.Row;

/**
 * What one vacuum of a fresh copy measured.
 *
 * @param figures by their column names in the CSV output
 * @param ran what vacuumed the tables, TOAST aside: stores, or {@code stock}
 * @param handedToStock the tables that jtid passed on, each with the reason
 * @param tables each table's share of the run
 */
public record VacuumRun(
    Map<String, Double> figures,
    Set<String> ran,
    List<String> handedToStock,
    Map<String, VacuumRun> tables) {
  public static final String TOTAL = "total_ms";

  /** When the vacuum ended, in milliseconds since 1970. */
  static final String ENDED = "ended";

  /** Over several tables, these take the highest value. All other figures add up. */
  private static final Set<String> PEAKS =
      Set.of(ENDED, "jvm_start_ms", "index_passes", "workers", "memory_bytes");

  static VacuumRun byStock(Map<String, Double> figures) {
    return new VacuumRun(figures, Set.of(Contestant.STOCK.name()), List.of(), Map.of());
  }

  /** The rows are those of {@code jtid.last_vacuum} or {@code jtid.vacuum_history}. */
  static VacuumRun byJtid(List<Row> relations, Map<String, Double> figures) {
    return new VacuumRun(
        figures,
        relations.stream().map(row -> row.text("store")).collect(Collectors.toSet()),
        relations.stream()
            .filter(row -> row.text("store").equals(Contestant.STOCK.name()))
            .map(row -> row.text("relation") + " (" + row.text("fallback_reason") + ")")
            .toList(),
        Map.of());
  }

  static VacuumRun sumOf(Map<String, VacuumRun> tables) {
    VacuumRun sum = new VacuumRun(new HashMap<>(), new TreeSet<>(), new ArrayList<>(), tables);
    for (VacuumRun table : tables.values()) {
      table.figures.forEach(
          (name, value) -> {
            if (Double.isFinite(value)) {
              sum.figures.merge(name, value, PEAKS.contains(name) ? Math::max : Double::sum);
            }
          });
      sum.ran.addAll(table.ran);
      sum.handedToStock.addAll(table.handedToStock);
    }
    return sum;
  }

  /** Gives a run of the stock code that wasn't sampled the proportions of one that was. */
  void splitIntoPhasesLike(VacuumRun sampled) {
    if (!usedJtid()) {
      for (Phase phase : Phase.values()) {
        figures.put(
            phase.column, sampled.figure(phase.column) / sampled.figure(TOTAL) * figure(TOTAL));
      }
    }
  }

  double figure(String name) {
    return figures.getOrDefault(name, Double.NaN);
  }

  boolean usedJtid() {
    return ran.stream().anyMatch(store -> !store.equals(Contestant.STOCK.name()));
  }

  /** Rows that a query has pruned are no longer tuples, but their line pointers are still dead. */
  boolean foundDeadRows() {
    return figure("dead_tids") > 0 || figure("tuples_removed") > 0;
  }
}
