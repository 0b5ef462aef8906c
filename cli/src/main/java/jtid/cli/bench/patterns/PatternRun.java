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

  /** Large enough to get the lookups compiled, and small enough to compare all their results. */
  private static final double WARM_UP_SCALE = 0.005;

  private static final int WARM_UP_ROUNDS = 3;
  private static final int BATCH_SIZE = 256;

  private final Session session;
  private final TidSource pattern;
  private final Part part;
  private final List<String> stores;
  private final Map<String, String> refusals = new LinkedHashMap<>();

  PatternRun(Session session, TidSource pattern, Part part, List<String> stores) {
    this.session = session;
    this.pattern = pattern;
    this.part = part;
    this.stores = stores;
  }

  PatternResult measure(double scale, int runs) {
    String name = pattern.name() + ", " + part.words;
    Progress.status(name + ": checking the stores' answers");
    warmUpAndCheck(Math.min(scale, WARM_UP_SCALE));
    Progress.status(name + ": preparing");
    Row prepared = prepare(scale);
    Map<String, List<Row>> rounds = new LinkedHashMap<>();
    stores.forEach(store -> rounds.put(store, new ArrayList<>()));
    for (int round = 0; round < runs; round++) {
      for (String store : Rounds.order(stores, round)) {
        Progress.status("%s: %s, run %d of %d".formatted(name, store, round + 1, runs));
        turn(store, prepared).ifPresent(Objects.requireNonNull(rounds.get(store))::add);
      }
    }
    rounds.keySet().removeAll(refusals.keySet());
    return new PatternResult(pattern, part, prepared, rounds, refusals);
  }

  private void warmUpAndCheck(double scale) {
    Row prepared = prepare(scale);
    for (int round = 1; round < WARM_UP_ROUNDS; round++) {
      stores.forEach(store -> turn(store, prepared));
    }
    Map<String, String> storeByAnswer = new LinkedHashMap<>();
    for (String store : stores) {
      if (turn(store, prepared).isPresent()) {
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

  private Row prepare(double scale) {
    session.execute("SELECT jtid.reset()");
    return pattern.prepare(session, scale, part != Part.ORDERED);
  }

  /** Builds a store afresh and looks up every TID, unless the store can't hold the pattern. */
  private Optional<Row> turn(String store, Row prepared) {
    if (refusals.containsKey(store)) {
      return Optional.empty();
    }
    try {
      Row built = session.row("SELECT build_ms FROM jtid.attach_dead_tuples(?)", store);
      Row timed =
          session.row("SELECT * FROM jtid.bench(?, ?, ?)", store, BATCH_SIZE, part == Part.SORTED);
      // A pattern's index holds each dead TID once.
      if (timed.integer("matched") != prepared.integer("dead_tids")) {
        throw new Failure(
            "%s matched %d TIDs, but %d are dead"
                .formatted(store, timed.integer("matched"), prepared.integer("dead_tids")));
      }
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
