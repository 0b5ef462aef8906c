package jtid.cli.bench;

import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import jtid.cli.bench.patterns.PatternRun;
import jtid.cli.bench.patterns.PatternSections;
import jtid.cli.bench.patterns.TidPattern;
import jtid.cli.bench.run.Builds;
import jtid.cli.bench.run.Contest;
import jtid.cli.bench.run.Measurement;
import jtid.cli.bench.run.Part;
import jtid.cli.bench.run.Plan;
import jtid.cli.bench.run.Variant;
import jtid.cli.bench.server.Throwaway;
import jtid.cli.bench.tables.BuiltTables;
import jtid.cli.bench.tables.Catalog;
import jtid.cli.bench.tables.TableWorkload;
import jtid.cli.bench.vacuum.Contestant;
import jtid.cli.bench.vacuum.VacuumRounds;
import jtid.cli.bench.vacuum.VacuumSections;
import jtid.cli.connect.Session;
import jtid.cli.console.Progress;
import jtid.cli.measure.Speedup;
import jtid.cli.measure.Stores;
import jtid.cli.report.Output;
import jtid.cli.report.Report;
import jtid.cli.report.Section;
import jtid.cli.report.Units;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code jtid demo}. */
@Command(
    name = "demo",
    sortOptions = false,
    description =
        "Show what radix does for lookups, memory and index passes, on a throwaway server.")
public final class DemoCommand implements Callable<Integer> {
  private static final List<String> STORES = List.of(Stores.BUILTIN, Stores.BATCHED, Stores.RADIX);
  private static final Variant PLAIN = new Variant(Map.of(), Variant.DEFAULT);
  private static final int FEWEST_ROWS = 1000;
  private static final int MOST_ROWS = 1_000_000_000;

  @Option(
      names = "--rows",
      paramLabel = "N",
      description =
          "Rows in the table, from "
              + FEWEST_ROWS
              + " to "
              + MOST_ROWS
              + ". Default: ${DEFAULT-VALUE}.")
  int rows = 3_000_000;

  @Option(
      names = "--runs",
      paramLabel = "N",
      description =
          "Runs of each contestant, at most " + Plan.MOST_RUNS + ". Default: ${DEFAULT-VALUE}.")
  int runs = 3;

  @Option(names = "-h", usageHelp = true, hidden = true)
  boolean help;

  @Override
  public Integer call() {
    if (rows < FEWEST_ROWS || rows > MOST_ROWS || runs < 1 || runs > Plan.MOST_RUNS) {
      Progress.say(
          "jtid: --rows takes %d to %d, and --runs 1 to %d"
              .formatted(FEWEST_ROWS, MOST_ROWS, Plan.MOST_RUNS));
      return CommandLine.ExitCode.USAGE;
    }
    if (!Throwaway.onlyCheckingArguments()) {
      run(new Throwaway(Builds.of(List.of()), true));
    }
    return CommandLine.ExitCode.OK;
  }

  private void run(Throwaway server) {
    TableWorkload workload = Catalog.demo(rows);
    Throwaway.requireDisk(workload.recipe().diskNeeded(), "the demo's table");
    Output output = new Output();
    Report report = new Report("jtid demo");
    Contest lookups = lookups(server);
    output.detail(report, PatternSections.details(lookups));

    Plan plan = new Plan();
    BuiltTables built = BuiltTables.build(server, plan, workload);
    // A parallel stock vacuum takes 512 kB for its first pages, and with less needs a pass for
    // each.
    String memory = Math.max(1024, rows / 3000) + "kB";
    built.configure(Map.of("maintenance_work_mem", memory));
    Contest vacuums =
        new VacuumRounds(built, Contestant.named(STORES, new Stores(STORES)), plan)
            .run(PLAIN, runs)
            .getFirst();
    String title =
        "Real vacuums of a logged table of %s rows (%s, a serial and a UUID index, 10%% deleted) with maintenance_work_mem = %s, so that memory is as short as for a far larger table"
            .formatted(Units.count(rows), Units.bytes((double) built.bytes()), memory);
    new VacuumSections(vacuums)
        .all(title, false)
        .forEach(section -> output.detail(report, section));
    output.detail(report, closing(lookups, vacuums));
  }

  /** Ordinary churn, looked up in the order of a UUID index. */
  private Contest lookups(Throwaway server) {
    TidPattern pattern =
        TidPattern.STANDARD.stream()
            .filter(one -> one.name().equals("random-5"))
            .findAny()
            .orElseThrow();
    PatternRun run = new PatternRun(pattern, Part.SHUFFLED, STORES);
    try (Session session = server.connect()) {
      run.addRounds(session, Math.min(rows / 30e6, 0.3), runs);
    }
    return run.contest(PLAIN);
  }

  private static Section closing(Contest lookups, Contest vacuums) {
    Section closing = new Section("");
    Measurement alone = lookups.of(Stores.RADIX);
    closing.note(
        "radix looked TIDs up %s as fast as builtin and %s as fast as builtin_batched, in %s of the memory."
            .formatted(
                Units.ratio(alone.number("lookup_speedup")),
                Units.ratio(alone.over(lookups.of(Stores.BATCHED)).ratio()),
                Units.percent(
                    alone.number("memory_bytes")
                        / lookups.of(Stores.BUILTIN).number("memory_bytes"))));
    Measurement radix = vacuums.of(Stores.RADIX);
    Speedup whole = radix.speedup("total_speedup");
    closing.note(
        whole.isKnown()
            ? "Index passes: %s with radix, %s with stock. The whole VACUUM, any JVM start included, ran %s as fast as stock (%s), and %s as fast as JTID builtin."
                .formatted(
                    radix.cell("index_passes"),
                    vacuums.rows().getFirst().cell("index_passes"),
                    Units.ratio(whole.ratio()),
                    whole.judgement(),
                    Units.ratio(radix.over(vacuums.of(Stores.BUILTIN)).ratio()))
            : "VACUUM (JTID) handed this table to the stock code, so there is no ratio.");
    return closing;
  }
}
