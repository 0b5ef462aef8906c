package jtid.cli.bench.patterns;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import jtid.cli.bench.run.Part;
import jtid.cli.bench.run.Rounds;
import jtid.cli.connect.Row;
import jtid.cli.connect.Session;
import jtid.cli.console.Failure;
import jtid.cli.console.Progress;

/** Times the stores on one pattern, in a connection of its own. */
final class PatternRun {
  private static final String CANNOT_HOLD = "54000";

  private static final int WARM_UP_ROUNDS = 3;
  private static final long UNKNOWN = -1;

  private final Session session;
  private final TidSource pattern;
  private final Part part;
  private final List<String> stores;
  private final Map<String, String> refusals = new LinkedHashMap<>();
  private long expectedMatches;

  PatternRun(Session session, TidSource pattern, Part part, List<String> stores) {
    this.session = session;
    this.pattern = pattern;
    this.part = part;
    this.stores = stores;
  }

  PatternResult measure(double scale, int runs) {
    String name = pattern.name() + ", " + part.words;
    Progress.status(name + ": checking the stores' answers");
    warmUpAndCheck(scale);
    Progress.status(name + ": preparing");
    session.execute("SELECT jtid.reset()");
    Row prepared = expect(pattern.prepare(session, scale, part != Part.ORDERED));
    Map<String, List<Row>> rounds = new LinkedHashMap<>();
    stores.forEach(store -> rounds.put(store, new ArrayList<>()));
    for (int round = 0; round < runs; round++) {
      for (String store : Rounds.order(stores, round)) {
        Progress.status("%s: %s, run %d of %d".formatted(name, store, round + 1, runs));
        turn(store).ifPresent(Objects.requireNonNull(rounds.get(store))::add);
      }
    }
    rounds.keySet().removeAll(refusals.keySet());
    return new PatternResult(pattern, part, prepared, rounds, refusals);
  }

  private void warmUpAndCheck(double scale) {
    expect(pattern.prepareSample(session, scale, part != Part.ORDERED));
    for (int round = 1; round < WARM_UP_ROUNDS; round++) {
      stores.forEach(store -> turn(store));
    }
    Map<String, String> storeByAnswer = new LinkedHashMap<>();
    for (String store : stores) {
      if (turn(store).isPresent()) {
        storeByAnswer.putIfAbsent(
            session.text(
                "SELECT coalesce(bit_xor(hashtidextended(m, 0)), 0) FROM jtid.matches(?) m", store),
            store);
      }
    }
    if (storeByAnswer.size() > 1) {
      throw new Failure(
          "these stores matched different TIDs: " + String.join(", ", storeByAnswer.values()));
    }
  }

  /** A pattern's index holds each dead TID once. For a real one, the first store sets the count. */
  private Row expect(Row prepared) {
    expectedMatches = pattern.isRecorded() ? UNKNOWN : prepared.integer("dead_tids");
    return prepared;
  }

  /** Builds a store afresh and looks up every TID, unless the store can't hold the pattern. */
  private Optional<Row> turn(String store) {
    if (refusals.containsKey(store)) {
      return Optional.empty();
    }
    try {
      Row built = session.row("SELECT build_ms FROM jtid.attach_dead_tuples(?)", store);
      Row timed =
          session.row(
              "SELECT * FROM jtid.bench(?, ?, ?)", store, pattern.batchSize(), part == Part.SORTED);
      if (expectedMatches != UNKNOWN && timed.integer("matched") != expectedMatches) {
        throw new Failure(
            "%s matched %d TIDs instead of %d"
                .formatted(store, timed.integer("matched"), expectedMatches));
      }
      expectedMatches = timed.integer("matched");
      timed.columns().putAll(built.columns());
      return Optional.of(timed);
    } catch (Failure e) {
      if (!e.sqlState().equals(CANNOT_HOLD)) {
        throw e;
      }
      refusals.put(store, e.getMessage());
      return Optional.empty();
    }
  }
}
