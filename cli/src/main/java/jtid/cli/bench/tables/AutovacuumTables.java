package jtid.cli.bench.tables;

import static jtid.cli.bench.tables.TableShape.scaled;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import jtid.cli.bench.tables.TableWorkload.Kind;
import jtid.cli.bench.tables.TableWorkload.Trait;

/** The group {@code autovacuum}: one table, with and without a cost delay and enough memory. */
public final class AutovacuumTables {
  /** Stock's store takes this much for its first pages, and below it makes hundreds of passes. */
  private static final int FIXED_KILOBYTES = 200;

  /** Beyond that it needs 350 kB for a million of these rows, so this makes five to ten passes. */
  private static final int ROWS_PER_KILOBYTE = 28_000;

  /** A worker starts within a second, and only a table with thresholds of its own is due. */
  private static final Map<String, String> ON_REQUEST =
      Map.of(
          "autovacuum", "on",
          "autovacuum_naptime", "1s",
          "autovacuum_vacuum_threshold", "2000000000",
          "autovacuum_vacuum_insert_threshold", "-1",
          "autovacuum_analyze_threshold", "2000000000",
          "log_autovacuum_min_duration", "0");

  private AutovacuumTables() {}

  public static List<TableWorkload> all(double scale) {
    long rows = scaled(5, scale);
    TableRecipe recipe = ProductionTables.twoIndexes(rows, 60, "0.1");
    String small = (FIXED_KILOBYTES + rows / ROWS_PER_KILOBYTE) + "kB";
    return List.of(
        workload("autovacuum-delay", recipe, "2ms", "64MB"),
        workload("autovacuum-delay-small", recipe, "2ms", small),
        workload("autovacuum-nodelay", recipe, "0", "64MB"),
        workload("autovacuum-nodelay-small", recipe, "0", small));
  }

  private static TableWorkload workload(
      String name, TableRecipe recipe, String delay, String memory) {
    Map<String, String> settings = new HashMap<>(ON_REQUEST);
    settings.put("autovacuum_vacuum_cost_delay", delay);
    settings.put("autovacuum_work_mem", memory);
    return new TableWorkload(name, Kind.AUTOVACUUM, recipe, Set.of(Trait.COLD), settings);
  }
}
