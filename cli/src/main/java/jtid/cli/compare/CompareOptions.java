package jtid.cli.compare;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import jtid.cli.console.Failure;
import jtid.cli.measure.Stores;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments of {@code compare}, apart from the connection and the output. */
final class CompareOptions {
  static final int DEFAULT_RUNS = 5;

  @Parameters(paramLabel = "TABLE", description = "Tables, named as in SQL.")
  List<String> tables = new ArrayList<>();

  @Option(
      names = "--top",
      paramLabel = "N",
      description = "Take the N tables with the most dead rows.")
  @Nullable Integer top;

  @Option(
      names = "--index",
      paramLabel = "INDEX",
      description = "Scan only this index. May be repeated.")
  List<String> indexes = new ArrayList<>();

  @Option(
      names = "--stores",
      split = ",",
      paramLabel = "STORE",
      defaultValue = Stores.RADIX,
      description = "Stores to hold against builtin, or all. Default: radix.")
  List<String> stores = new ArrayList<>();

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Scans of each index with each store. Default: ${DEFAULT-VALUE}.")
  int runs = DEFAULT_RUNS;

  @Option(
      names = "--time-budget",
      paramLabel = "TIME",
      converter = TimeSpan.class,
      description = "Stop after this long; 0 for never. Default: 10min.")
  Duration timeBudget = Duration.ofMinutes(10);

  @Option(
      names = "--lock-timeout",
      paramLabel = "TIME",
      converter = TimeSpan.class,
      description = "Skip a table that stays locked this long; 0 to wait. Default: 500ms.")
  Duration lockTimeout = Duration.ofMillis(500);

  @Option(names = "--freeze", description = "Estimate VACUUM (FREEZE, INDEX_CLEANUP off).")
  boolean freezeOnly;

  @Option(
      names = "--wal-speed",
      paramLabel = "MB/S",
      description = "How fast the server's disk writes and syncs WAL. Default: ${DEFAULT-VALUE}.")
  int walMegabytesPerSecond = Estimator.DEFAULT_WAL_MEGABYTES_PER_SECOND;

  @Option(names = "--dry-run", description = "Say how much would be read and written, and stop.")
  boolean dryRun;

  void check() {
    if (tables.isEmpty() && indexes.isEmpty() && top == null) {
      throw new Failure("name a table, or give --top N or --index INDEX");
    }
    if (runs < 1 || (top != null && top < 1)) {
      throw new Failure("--runs and --top must be at least 1");
    }
    if (walMegabytesPerSecond < 1) {
      throw new Failure("--wal-speed takes megabytes a second, such as 250");
    }
  }
}
