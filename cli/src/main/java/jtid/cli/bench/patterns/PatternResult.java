package jtid.cli.bench.patterns;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import jtid.cli.bench.run.Part;
import jtid.cli.connect.Row;
import jtid.cli.measure.Samples;
import jtid.cli.measure.Speedup;
import jtid.cli.measure.Stores;

/**
 * A pattern, looked up in one way with every store.
 *
 * @param rounds by store, what {@code attach_dead_tuples} and {@code bench} returned in each round
 * @param refusals by store, why it can't hold the pattern
 */
record PatternResult(
    TidSource pattern,
    Part part,
    Row prepared,
    Map<String, List<Row>> rounds,
    Map<String, String> refusals) {
  PatternResult followedBy(PatternResult later) {
    Map<String, List<Row>> all = new LinkedHashMap<>(rounds);
    later.rounds.forEach(
        (store, rows) ->
            all.merge(
                store,
                rows,
                (first, next) -> Stream.concat(first.stream(), next.stream()).toList()));
    return new PatternResult(pattern, part, prepared, all, refusals);
  }

  Samples samples(String store, String column) {
    return Samples.of(rounds.getOrDefault(store, List.of()), row -> row.number(column));
  }

  double median(String store, String column) {
    return samples(store, column).median();
  }

  Speedup speedup(String store, String column) {
    return Speedup.of(samples(Stores.BUILTIN, column), samples(store, column));
  }

  double nanosPerLookup(String store) {
    return median(store, "lookup_ms") * 1e6 / prepared.number("index_tids");
  }
}
