package jtid.cli.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jtid.cli.bench.run.Variant;
import jtid.cli.measure.IndexScan;
import jtid.cli.measure.Samples;
import jtid.cli.measure.Speedup;
import jtid.cli.measure.Stores;
import jtid.cli.report.Section;
import jtid.cli.report.Units;

/** The table workloads side by side: a row for each, then geometric means. */
final class TableSummary {
  /** A workload's index scans. */
  record Scans(TableWorkload workload, List<IndexScan> scans) {
    double speedup(String store) {
      return IndexScan.totalMs(scans, Stores.BUILTIN) / IndexScan.totalMs(scans, store);
    }
  }

  /** A column of ratios, whose mean is taken, or of plain figures. */
  private record Column<T>(
      String heading, Function<T, String> cell, Optional<ToDoubleFunction<T>> ratio) {
    static <T> Column<T> plain(String heading, Function<T, String> cell) {
      return new Column<>(heading, cell, Optional.empty());
    }

    static <T> Column<T> speedup(String heading, Function<T, Speedup> speedup) {
      return new Column<>(
          heading,
          row -> speedup.apply(row).cell(),
          Optional.of(row -> speedup.apply(row).ratio()));
    }
  }

  private TableSummary() {}

  static Section ofScans(Variant variant, List<Scans> results) {
    List<Column<Scans>> columns = new ArrayList<>();
    columns.add(
        Column.plain(
            Stores.BUILTIN,
            result -> Units.time(IndexScan.totalMs(result.scans(), Stores.BUILTIN))));
    for (String store :
        results.getFirst().scans().stream().map(IndexScan::store).distinct().skip(1).toList()) {
      columns.add(
          new Column<>(
              store,
              result -> Units.ratio(result.speedup(store)),
              Optional.of(result -> result.speedup(store))));
    }
    return table(
        variant.titled("Index scans without deletion: speedup over builtin"),
        results,
        Scans::workload,
        columns);
  }

  static Section ofVacuums(Variant variant, List<VacuumResult> results) {
    List<Column<VacuumResult>> columns = new ArrayList<>();
    columns.add(
        Column.plain(
            VacuumRun.STOCK,
            result -> Units.time(result.median(VacuumRun.STOCK, VacuumResult.TOTAL))));
    for (String store : stores(results)) {
      columns.add(Column.speedup(VacuumResult.label(store), result -> result.speedup(store)));
    }
    Section section =
        table(
            variant.titled("Whole VACUUM: speedup over stock, with its range"),
            results,
            VacuumResult::workload,
            columns);
    if (results.stream().anyMatch(result -> !stores(results).stream().allMatch(result::counts))) {
      section.note("Runs that jtid handed to the stock code count in no mean.");
    }
    Samples.noiseWarning(
            results.stream()
                .filter(result -> result.rounds().keySet().stream().anyMatch(result::isNoisy))
                .map(result -> result.workload().name())
                .toList())
        .ifPresent(section::note);
    return section;
  }

  static Section ofIndexPhases(Variant variant, List<VacuumResult> results) {
    List<Column<VacuumResult>> columns = new ArrayList<>();
    columns.add(
        Column.plain(
            Stores.BUILTIN,
            result -> Units.time(result.median(Stores.BUILTIN, Phase.INDEXES.column))));
    List<String> stores = stores(results).stream().skip(1).toList();
    stores.forEach(
        store -> columns.add(Column.speedup(store, result -> result.indexSpeedup(store))));
    columns.add(
        Column.plain(
            "Passes",
            result -> each(results, store -> Units.count(result.median(store, "index_passes")))));
    columns.add(
        Column.plain(
            "Memory",
            result -> each(results, store -> Units.bytes(result.median(store, "memory_bytes")))));
    List<VacuumResult> indexed =
        results.stream()
            .filter(result -> !result.workload().is(TableWorkload.Trait.CONTROL))
            .toList();
    Section section =
        table(
            variant.titled("Index phase with deletion: speedup over JTID builtin, with its range"),
            indexed,
            VacuumResult::workload,
            columns);
    section.note("Passes and memory are those of " + each(results, store -> store) + ".");
    return section;
  }

  private static List<String> stores(List<VacuumResult> results) {
    return results.getFirst().rounds().keySet().stream().skip(1).toList();
  }

  private static String each(List<VacuumResult> results, UnaryOperator<String> figure) {
    return stores(results).stream().map(figure).collect(Collectors.joining(" / "));
  }

  private static <T> Section table(
      String title, List<T> results, Function<T, TableWorkload> workload, List<Column<T>> columns) {
    Section section =
        new Section(
            title,
            Stream.concat(Stream.of("Table"), columns.stream().map(Column::heading)).toList());
    for (T result : results) {
      TableWorkload table = workload.apply(result);
      String label = table.name() + (table.is(TableWorkload.Trait.CONTROL) ? " (control)" : "");
      section.row(
          Stream.concat(
                  Stream.of(label), columns.stream().map(column -> column.cell().apply(result)))
              .toList());
    }
    groups(results.stream().map(workload).toList())
        .forEach(
            (label, names) -> {
              List<T> members =
                  results.stream()
                      .filter(result -> names.contains(workload.apply(result).name()))
                      .toList();
              Stream<String> means =
                  columns.stream()
                      .map(
                          column ->
                              column
                                  .ratio()
                                  .map(
                                      ratio ->
                                          Units.ratio(Samples.of(members, ratio).geometricMean()))
                                  .orElse(""));
              section.row(Stream.concat(Stream.of("Geomean, " + label), means).toList());
            });
    return section;
  }

  /** The sets of tables that get a mean. Controls, index types and setup files are in none. */
  private static Map<String, List<String>> groups(List<TableWorkload> tables) {
    List<String> all =
        tables.stream()
            .filter(
                table ->
                    !table.is(TableWorkload.Trait.CONTROL)
                        && !table.is(TableWorkload.Trait.INDEX_TYPE)
                        && table.setup().isEmpty())
            .map(TableWorkload::name)
            .toList();
    Map<String, List<String>> groups = new LinkedHashMap<>();
    groups.put("first five", StandardTables.FIRST_FIVE);
    groups.put(
        "five + uuid-scattered",
        Stream.concat(StandardTables.FIRST_FIVE.stream(), Stream.of("uuid-scattered")).toList());
    groups.values().removeIf(names -> !all.containsAll(names) || names.size() == all.size());
    if (all.size() > 1) {
      groups.put(all.size() + " tables", all);
    }
    return groups;
  }
}
