package jtid.cli.bench;

import java.util.concurrent.Callable;
import jtid.cli.bench.run.Plan;
import jtid.cli.bench.server.Throwaway;
import jtid.cli.console.Failure;
import jtid.cli.console.Progress;
import jtid.cli.report.Output;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code jtid bench}. */
@Command(
    name = "bench",
    sortOptions = false,
    description = "Measure the stores on TID patterns and real tables, on a throwaway server.")
public final class BenchCommand implements Callable<Integer> {
  @Mixin BenchOptions options = new BenchOptions();
  @Mixin Output output = new Output();

  @Option(names = "-h", usageHelp = true, hidden = true)
  boolean help;

  @Override
  public Integer call() {
    Selection selection;
    try {
      selection = options.select();
      output.checkWritable();
    } catch (Failure e) {
      Progress.say("jtid: " + e.getMessage());
      return CommandLine.ExitCode.USAGE;
    }
    if (Throwaway.onlyCheckingArguments()) {
      return CommandLine.ExitCode.OK;
    }
    Plan plan = options.plan();
    return new Benchmark(new Throwaway(plan.builds()), plan, output).run(selection)
        ? CommandLine.ExitCode.OK
        : CommandLine.ExitCode.SOFTWARE;
  }
}
