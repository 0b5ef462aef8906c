package jtid.cli.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import jtid.cli.bench.run.Rounds;
import jtid.cli.bench.run.Variant;
import jtid.cli.connect.Session;
import jtid.cli.console.Progress;
import jtid.cli.measure.IndexScan;

/** The two comparisons on a workload's tables. */
final class TableRun {
  private TableRun() {}

  /** Scans each index with each store. That prunes the tables, so it takes a copy too. */
  static List<IndexScan> scans(Original.Built built, List<String> stores, int runs) {
    Progress.status(built.workload().name() + ": scanning the indexes with each store");
    built.freshCopy();
    try (Session session = built.connectToCopy()) {
      String indexed =
          "SELECT t FROM unnest(?::text[]) t WHERE t::regclass IN (SELECT indrelid FROM pg_index WHERE indisvalid)";
      return session.texts(indexed, built.tables()).stream()
          .flatMap(table -> IndexScan.run(session, table, stores, runs, List.of()).stream())
          .toList();
    }
  }

  /** Vacuums copies in turns. The first round's copies must all come out as stock's does. */
  static VacuumResult vacuums(
      Original.Built built, List<String> stores, Variant variant, int runs) {
    String name = built.workload().name();
    List<String> contestants = Stream.concat(Stream.of(VacuumRun.STOCK), stores.stream()).toList();
    Map<String, List<VacuumRun>> rounds = new LinkedHashMap<>();
    List<Fingerprint> fingerprints = new ArrayList<>();
    for (int round = 0; round < runs; round++) {
      for (String contestant : Rounds.order(contestants, round)) {
        Progress.status(
            "%s: vacuum with %s, run %d of %d".formatted(name, contestant, round + 1, runs));
        built.freshCopy();
        rounds
            .computeIfAbsent(contestant, _ -> new ArrayList<>())
            .add(VacuumRun.of(built, contestant, variant));
        if (round == 0) {
          Progress.status("%s: checking the copy that %s left".formatted(name, contestant));
          fingerprints.add(Fingerprint.of(built));
          fingerprints.getLast().requireSameAs(fingerprints.getFirst(), contestant);
        }
      }
    }
    return new VacuumResult(built.workload(), variant, rounds);
  }
}
