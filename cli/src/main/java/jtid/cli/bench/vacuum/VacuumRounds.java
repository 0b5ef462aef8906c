package jtid.cli.bench.vacuum;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Supplier;
import jtid.cli.bench.run.Rounds;
import jtid.cli.bench.run.Variant;
import jtid.cli.bench.server.DiskProbe;
import jtid.cli.bench.server.Pgbench;
import jtid.cli.bench.tables.BuiltTables;
import jtid.cli.bench.tables.SetupFile;
import jtid.cli.bench.tables.TableWorkload;
import jtid.cli.console.Progress;
import jtid.cli.measure.Samples;

/**
 * Has the contestants vacuum fresh copies in turns. The first round's copies must all come out as
 * stock's does.
 *
 * @param contestants stock first
 * @param pgbenchRate transactions per second beside each vacuum, or 0 for none
 */
public record VacuumRounds(BuiltTables built, List<Contestant> contestants, int pgbenchRate) {
  private static final long TINY_BYTES = 16 << 20;
  private static final long SMALL_BYTES = 100 << 20;

  /** Returns a result for each build. */
  public List<VacuumResult> run(Variant variant, int runs) {
    TableWorkload workload = built.workload();
    List<String> builds = built.server().builds().names();
    List<VacuumResult> results =
        builds.stream()
            .map(build -> new VacuumResult(workload, variant.on(build), new LinkedHashMap<>()))
            .toList();
    int rounds = runs * repeats();
    if (pgbenchRate > 0) {
      Pgbench.initialize();
    }
    for (int round = 0; round < rounds; round++) {
      int current = round;
      built
          .server()
          .onEachBuild(
              round, build -> runRound(results.get(builds.indexOf(build)), current, rounds));
    }
    return results;
  }

  /** The sweep's short vacuums vary by more than the differences that it is to show. */
  private int repeats() {
    if (built.workload().kind() != TableWorkload.Kind.SWEEP || built.bytes() >= SMALL_BYTES) {
      return 1;
    }
    return built.bytes() < TINY_BYTES ? 4 : 2;
  }

  private void runRound(VacuumResult result, int round, int rounds) {
    TableWorkload workload = built.workload();
    List<Fingerprint> fingerprints = new ArrayList<>();
    for (Contestant contestant : Rounds.order(contestants, round)) {
      Progress.status(
          "%s: %s, run %d of %d".formatted(workload.name(), contestant.label(), round + 1, rounds));
      VacuumRun run = turn(contestant, result.variant(), round);
      if (round > 0) {
        run.splitIntoPhasesLike(result.runs(contestant).getFirst());
      }
      result.rounds().computeIfAbsent(contestant, _ -> new ArrayList<>()).add(run);
      if (workload.isUsersOwn() && contestant.isStock() && !run.foundDeadRows()) {
        throw SetupFile.noDeadRows();
      }
      if (round == 0
          && !contestant.equals(Contestant.TUNED_STOCK)
          && !contestants.stream().allMatch(Contestant::isStock)) {
        Progress.status(
            "%s: checking the copy that %s left".formatted(workload.name(), contestant.label()));
        fingerprints.add(Fingerprint.of(built));
        fingerprints.getLast().requireSameAs(fingerprints.getFirst(), contestant.name());
      }
    }
    if (workload.kind() == TableWorkload.Kind.PRODUCTION) {
      addDiskTimes(
          contestants.stream().map(contestant -> result.runs(contestant).getLast()).toList());
    }
  }

  private VacuumRun turn(Contestant contestant, Variant variant, int round) {
    TableWorkload.Kind kind = built.workload().kind();
    boolean automatic = kind == TableWorkload.Kind.AUTOVACUUM;
    built.server().reloadWith(contestant.settings(kind));
    built.freshCopy(automatic || contestants.contains(Contestant.AUTO));
    // Sampling takes up to a sixth of a CPU, which slows a vacuum only if it leaves none idle. The
    // sweep shows no phases.
    boolean isWatched = round == 0 && kind != TableWorkload.Kind.SWEEP;
    Supplier<VacuumRun> vacuum =
        automatic
            ? new Autovacuum(built, contestant)::run
            : new ManualVacuum(built, contestant, variant, isWatched)::run;
    return pgbenchRate > 0 ? besidePgbench(vacuum) : vacuum.get();
  }

  private VacuumRun besidePgbench(Supplier<VacuumRun> vacuum) {
    try (Pgbench pgbench = new Pgbench(built.server(), pgbenchRate)) {
      VacuumRun run = vacuum.get();
      Instant end = Instant.ofEpochMilli((long) run.figure(VacuumRun.ENDED));
      Samples latencies =
          pgbench.finish(end.minusNanos((long) (run.figure(VacuumRun.TOTAL) * 1e6)), end);
      run.figures().put("pgbench_transactions", (double) latencies.values().size());
      run.figures().put("pgbench_median_ms", latencies.median());
      run.figures().put("pgbench_p99_ms", latencies.percentile(0.99));
      return run;
    }
  }

  /** Writes as much as the round's largest WAL once, and gives each run its share of that time. */
  private void addDiskTimes(List<VacuumRun> round) {
    Progress.status(built.workload().name() + ": timing the disk");
    // Otherwise the kernel would write the last copy's dirty pages meanwhile.
    built.server().drop(BuiltTables.COPY);
    double most = Samples.of(round, run -> run.figure("wal_bytes")).max();
    double milliseconds = DiskProbe.millisecondsToWrite((long) most);
    round.forEach(
        run -> run.figures().put("disk_ms", milliseconds * run.figure("wal_bytes") / most));
  }
}
