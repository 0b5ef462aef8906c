package jtid.cli.bench.patterns;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import jtid.cli.bench.run.Contest;
import jtid.cli.bench.run.Measurement;
import jtid.cli.bench.run.Part;
import jtid.cli.bench.run.Plan;
import jtid.cli.bench.run.Variant;
import jtid.cli.connect.Row;
import jtid.cli.connect.Session;
import jtid.cli.console.Failure;
import jtid.cli.console.Progress;
import jtid.cli.measure.Samples;
import jtid.cli.measure.Speedup;
import jtid.cli.measure.Stores;

/** Times the stores on one pattern, and keeps the figures of every round. */
public final class PatternRun {
  private static final String CANNOT_HOLD = "54000";

  /** The rounds interleave the stores, so each call makes one pass, and the warm-up is apart. */
  private static final String ONE_PASS =
      "SELECT * FROM jtid.bench(?, ?, ?, warmup => 0, runs => 1)";

  private static final int WARM_UP_ROUNDS = 3;
  private static final long UNKNOWN = -1;

  private final TidSource pattern;
  private final Part part;
  private final List<String> stores;
  private final Map<String, List<Row>> rounds = new HashMap<>();
  private final Map<String, String> refusals = new HashMap<>();

  /** Nanoseconds a lookup in each store's first pass, which is over the sample. */
  private final Map<String, Double> cold = new HashMap<>();

  private Row prepared = new Row(Map.of());
  private long expectedMatches;

  public PatternRun(TidSource pattern, Part part, List<String> stores) {
    this.pattern = pattern;
    this.part = part;
    this.stores = stores;
  }

  public void addRounds(Session session, double scale, int runs) {
    String name = pattern.name() + ", " + part.words;
    Progress.status(name + ": checking the stores' answers");
    warmUpAndCheck(session, scale);
    Progress.status(name + ": preparing");
    session.execute("SELECT jtid.reset()");
    prepared = expect(pattern.prepare(session, scale, part != Part.ORDERED));
    if (stores.contains(Stores.RADIX)) {
      // If this many lookups repay the vector kernel, it starts now, and not amid the timed rounds.
      // The warm-up also waits until it is compiled.
      session.execute("SELECT jtid.attach_dead_tuples('radix')");
      session.rows(
          "SELECT FROM jtid.bench('radix', ?, warmup => 1, runs => ?)", pattern.batchSize(), runs);
    }
    Map<String, List<Row>> timed = timeRounds(session, name, runs);
    // The rounds' own lookups may have started it, which happens only once in a connection.
    if (kernels(timed.getOrDefault(Stores.RADIX, List.of())).size() > 1) {
      timed = timeRounds(session, name, runs);
    }
    timed.forEach(
        (store, rows) -> rounds.computeIfAbsent(store, _ -> new ArrayList<>()).addAll(rows));
  }

  private Map<String, List<Row>> timeRounds(Session session, String name, int runs) {
    Map<String, List<Row>> timed = new HashMap<>();
    for (int round = 0; round < runs; round++) {
      for (String store : Plan.turns(stores, round)) {
        Progress.status("%s: %s, run %d of %d".formatted(name, store, round + 1, runs));
        turn(session, store).ifPresent(timed.computeIfAbsent(store, _ -> new ArrayList<>())::add);
      }
    }
    return timed;
  }

  private static List<String> kernels(List<Row> rounds) {
    return rounds.stream()
        .filter(round -> round.has("kernel"))
        .map(round -> round.text("kernel"))
        .distinct()
        .toList();
  }

  /** A store that can't hold the pattern has a {@code note} in place of figures. */
  public Contest contest(Variant variant) {
    return new Contest(
        pattern.name(), part, variant, stores.stream().map(this::measurement).toList());
  }

  private Measurement measurement(String store) {
    Measurement result = new Measurement(store, store, samples(store, "lookup_ms"));
    result.row().columns().putAll(prepared.columns());
    String refusal = refusals.get(store);
    if (refusal != null) {
      return result.with("note", refusal);
    }
    result.with("memory_bytes", samples(store, "memory_bytes").median());
    for (String phase : List.of("lookup", "build", "iterate")) {
      Samples times = samples(store, phase + "_ms");
      result
          .with(phase + "_ms", times.median())
          .withSpeedup(
              phase + "_speedup", Speedup.of(samples(Stores.BUILTIN, phase + "_ms"), times));
    }
    result.with("java_share", samples(store, "java_share").median());
    List<String> kernels = kernels(rounds.getOrDefault(store, List.of()));
    if (!kernels.isEmpty()) {
      result.with("kernel", String.join(" then ", kernels));
    }
    // The points of the sweep share a connection, so theirs is warm.
    result.with(
        "cold_lookup_ns",
        pattern instanceof DensityPoint ? Double.NaN : cold.getOrDefault(store, Double.NaN));
    if (pattern.isRecorded()) {
      result.with("matched", expectedMatches);
    }
    return result.with(
        "lookup_ns", result.number("lookup_ms") * 1e6 / Math.max(1, prepared.number("index_tids")));
  }

  private Samples samples(String store, String column) {
    List<Row> rows =
        refusals.containsKey(store) ? List.of() : rounds.getOrDefault(store, List.of());
    return Samples.of(rows, row -> row.numberOrNaN(column));
  }

  private void warmUpAndCheck(Session session, double scale) {
    expect(pattern.prepareSample(session, scale, part != Part.ORDERED));
    for (int round = 1; round < WARM_UP_ROUNDS; round++) {
      stores.forEach(store -> turn(session, store));
    }
    Map<String, String> storeByAnswer = new LinkedHashMap<>();
    for (String store : stores) {
      if (turn(session, store).isPresent()) {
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
  private Row expect(Row counts) {
    expectedMatches = pattern.isRecorded() ? UNKNOWN : counts.integer("dead_tids");
    return counts;
  }

  /** Builds a store afresh and looks up every TID, unless the store can't hold the pattern. */
  private Optional<Row> turn(Session session, String store) {
    if (refusals.containsKey(store)) {
      return Optional.empty();
    }
    try {
      Row built = session.row("SELECT build_ms FROM jtid.attach_dead_tuples(?)", store);
      Row timed = session.row(ONE_PASS, store, pattern.batchSize(), part == Part.SORTED);
      if (expectedMatches != UNKNOWN && timed.integer("matched") != expectedMatches) {
        throw new Failure(
            "%s matched %d TIDs instead of %d"
                .formatted(store, timed.integer("matched"), expectedMatches));
      }
      expectedMatches = timed.integer("matched");
      timed.columns().putAll(built.columns());
      cold.putIfAbsent(store, timed.number("lookup_ms") * 1e6 / timed.number("lookups"));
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
