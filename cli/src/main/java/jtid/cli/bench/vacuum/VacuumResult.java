package jtid.cli.bench.vacuum;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jtid.cli.bench.run.Variant;
import jtid.cli.bench.tables.Table;
import jtid.cli.bench.tables.TableWorkload;
import jtid.cli.measure.Samples;
import jtid.cli.measure.Speedup;

/** The statistics of a workload's vacuums. The first contestant is stock. */
public record VacuumResult(
    TableWorkload workload, Variant variant, Map<Contestant, List<VacuumRun>> rounds) {
  public List<Contestant> contestants() {
    return List.copyOf(rounds.keySet());
  }

  public List<VacuumRun> runs(Contestant contestant) {
    return rounds.getOrDefault(contestant, List.of());
  }

  /** One table's share of every run. */
  public VacuumResult of(Table table) {
    Map<Contestant, List<VacuumRun>> shares = new LinkedHashMap<>();
    rounds.forEach(
        (contestant, runs) ->
            shares.put(
                contestant,
                runs.stream()
                    .map(run -> Objects.requireNonNull(run.tables().get(table.name())))
                    .toList()));
    return new VacuumResult(workload, variant, shares);
  }

  public Samples samples(Contestant contestant, String figure) {
    return Samples.of(runs(contestant), run -> run.figure(figure));
  }

  public double median(Contestant contestant, String figure) {
    return samples(contestant, figure).median();
  }

  public Samples times(Contestant contestant) {
    return samples(contestant, VacuumRun.TOTAL);
  }

  /** A run that was handed to stock says nothing about a store. For auto, that is a choice. */
  public boolean counts(Contestant contestant) {
    return contestant.isStock() || contestant.equals(Contestant.AUTO) || usedJtid(contestant);
  }

  public boolean usedJtid(Contestant contestant) {
    return runs(contestant).stream().allMatch(VacuumRun::usedJtid);
  }

  /** What vacuumed the tables in any run, such as "radix" or "builtin+stock". */
  public String ran(Contestant contestant) {
    return runs(contestant).stream()
        .flatMap(run -> run.ran().stream())
        .distinct()
        .sorted()
        .collect(Collectors.joining("+"));
  }

  /** As stock counted them. A table without an index leaves no dead TIDs to collect. */
  public double deadRows() {
    double tids = median(Contestant.STOCK, "dead_tids");
    return tids > 0 ? tids : median(Contestant.STOCK, "tuples_removed");
  }

  /** Whether there was work to time. A user's table may have none by accident. */
  public boolean hadWork() {
    return !workload.isUsersOwn()
        || runs(Contestant.STOCK).stream().anyMatch(VacuumRun::foundDeadRows);
  }

  /** The whole vacuum against stock's. */
  public Speedup speedup(Contestant contestant) {
    return speedup(Contestant.STOCK, contestant);
  }

  public Speedup speedup(Contestant baseline, Contestant contestant) {
    return hadWork() && counts(baseline) && counts(contestant)
        ? Speedup.of(times(baseline), times(contestant))
        : Speedup.UNKNOWN;
  }

  /** The index phase against that of jtid's vacuum with the server's store. */
  public Speedup indexSpeedup(Contestant contestant) {
    boolean measured =
        usedJtid(contestant)
            && usedJtid(Contestant.BUILTIN)
            && median(contestant, "index_passes") > 0;
    return measured
        ? Speedup.of(
            samples(Contestant.BUILTIN, Phase.INDEXES.column),
            samples(contestant, Phase.INDEXES.column))
        : Speedup.UNKNOWN;
  }

  /** The fastest of the contestants that auto could have chosen. */
  public Contestant bestAlternativeToAuto() {
    return Stream.of(Contestant.STOCK, Contestant.BUILTIN, Contestant.RADIX)
        .filter(contestant -> rounds.containsKey(contestant) && counts(contestant))
        .min(Comparator.comparingDouble(contestant -> times(contestant).median()))
        .orElse(Contestant.STOCK);
  }

  /** The vacuum's time over what the disk needs for its WAL. At 1, the disk is the limit. */
  public double overDisk(Contestant contestant) {
    return times(contestant).median() / median(contestant, "disk_ms");
  }

  public List<Contestant> noisy() {
    return contestants().stream().filter(contestant -> times(contestant).isNoisy()).toList();
  }
}
