package jtid.cli.bench;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import jtid.cli.bench.patterns.TidPattern;
import jtid.cli.bench.patterns.TidSource;
import jtid.cli.console.Failure;

/** The workloads that the command line names, in an order that lets tables share their loads. */
record Selection(List<TidSource> patterns, List<TableWorkload> tables) {
  /** Everything, if no name and no file is given. */
  static Selection of(List<String> names, double scale, Optional<SetupFile> setup) {
    List<TableWorkload> standard = StandardTables.tables(scale);
    List<TableWorkload> indexTypes = StandardTables.indexTypes(scale);
    Map<String, List<String>> groups = new LinkedHashMap<>();
    groups.put("patterns", TidPattern.STANDARD.stream().map(TidPattern::name).toList());
    groups.put("tables", standard.stream().map(TableWorkload::name).toList());
    groups.put("index-types", indexTypes.stream().map(TableWorkload::name).toList());
    List<String> known = groups.values().stream().flatMap(List::stream).toList();

    Set<String> chosen = new HashSet<>(names.isEmpty() && setup.isEmpty() ? known : List.of());
    for (String given : names) {
      String name = given.toLowerCase(Locale.ROOT);
      if (!known.contains(name) && !groups.containsKey(name)) {
        throw new Failure(
            "unknown workload \"%s\": choose from %s, %s"
                .formatted(given, String.join(", ", groups.keySet()), String.join(", ", known)));
      }
      chosen.addAll(groups.getOrDefault(name, List.of(name)));
    }
    Stream<TableWorkload> tables =
        Stream.concat(standard.stream(), indexTypes.stream())
            .filter(table -> chosen.contains(table.name()));
    return new Selection(
        TidPattern.STANDARD.stream()
            .filter(pattern -> chosen.contains(pattern.name()))
            .map(TidSource.class::cast)
            .toList(),
        Stream.concat(tables, setup.map(TableWorkload::of).stream()).toList());
  }
}
