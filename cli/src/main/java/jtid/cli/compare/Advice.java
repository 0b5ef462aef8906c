package jtid.cli.compare;

import static jtid.cli.compare.Estimate.roughly;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import jtid.cli.compare.Conditions.Change;
import jtid.cli.report.Units;

/**
 * What to do about a table, as sentences and the statements that follow each.
 *
 * @param statements those of the first recommendation; none if the table is best left as it is
 */
record Advice(List<String> lines, List<String> statements) {
  /** In the order in which they are tried. */
  private static final List<Change> STOCK_SETTINGS =
      List.of(Change.NO_COST_DELAY, Change.ONE_PASS, Change.LARGE_RING, Change.PROMPT_WAL_WRITER);

  /** A setting is worth naming if it alone saves this share of the time, and this much. */
  private static final double WORTH_NAMING = 0.05;

  private static final double WORTH_NAMING_MS = 10;

  /** Loads the library, which LOAD does only for a superuser. */
  private static final String LOAD = "SELECT jtid.version();";

  /** The tables are named as in SQL, separated by commas. */
  static Advice of(Estimate estimate, String tables, boolean freezeOnly) {
    List<String> options = freezeOnly ? List.of("FREEZE", "INDEX_CLEANUP off") : List.of();
    Estimate tuned = withHelpfulSettings(estimate);
    double stockMs = estimate.stockMs();
    double savedByJtid = stockMs - estimate.cost(HeapPlan.AUTO).total();
    List<String> withJtid = List.of(LOAD, vacuum(Stream.of("JTID auto"), options, tables));
    List<String> lines = new ArrayList<>();

    if (stockMs / tuned.stockMs() > Estimate.SPEEDUP_ERROR
        && (!estimate.promisesGain() || stockMs - tuned.stockMs() > savedByJtid / 2)) {
      List<String> settings = settingsOf(tuned);
      Stream<String> ring =
          tuned.conditions.has(Change.LARGE_RING)
              ? Stream.of("BUFFER_USAGE_LIMIT '" + Conditions.LARGE_RING_MEGABYTES + "MB'")
              : Stream.empty();
      settings.add(vacuum(ring, options, tables));
      lines.add(
          "Stock's own settings give most of the gain, about %s.%s"
              .formatted(roughly(stockMs / tuned.stockMs()), cautions(tuned)));
      lines.addAll(settings);
      if (estimate.promisesGain()) {
        lines.add("Or leave the settings and use jtid, for " + gain(estimate));
        lines.addAll(withJtid);
      } else if (tuned.promisesGain()) {
        lines.add("With those settings, jtid adds " + gain(tuned));
        lines.addAll(withJtid);
      } else {
        lines.add("Then leave it to stock: " + whyNotJtid(tuned));
      }
      return new Advice(lines, settings);
    }
    if (!estimate.promisesGain()) {
      return new Advice(List.of("Leave it to stock: " + whyNotJtid(estimate)), List.of());
    }
    lines.add("Use jtid, for " + gain(estimate));
    lines.addAll(withJtid);
    return new Advice(lines, withJtid);
  }

  String inOneLine() {
    return statements.isEmpty() ? "leave it to stock" : String.join(" ", statements);
  }

  private static Estimate withHelpfulSettings(Estimate estimate) {
    Estimate best = estimate;
    for (Change change : STOCK_SETTINGS) {
      double savedMs = best.stockMs() - best.with(change).stockMs();
      if (savedMs > Math.max(WORTH_NAMING * best.stockMs(), WORTH_NAMING_MS)) {
        best = best.with(change);
      }
    }
    return best;
  }

  private static List<String> settingsOf(Estimate tuned) {
    List<String> statements = new ArrayList<>();
    if (tuned.conditions.has(Change.NO_COST_DELAY)) {
      statements.add("SET vacuum_cost_delay = 0;");
    }
    if (tuned.conditions.has(Change.ONE_PASS)) {
      statements.add("SET maintenance_work_mem = '" + tuned.onePassMegabytes() + "MB';");
    }
    if (tuned.conditions.has(Change.PROMPT_WAL_WRITER)) {
      statements.add(
          "ALTER SYSTEM SET wal_writer_delay = '" + Conditions.PROMPT_WAL_WRITER_MS + "ms';");
      statements.add("SELECT pg_reload_conf();");
    }
    return statements;
  }

  private static String cautions(Estimate tuned) {
    return (tuned.conditions.has(Change.NO_COST_DELAY)
            ? " Without the cost delay, the vacuum competes with the application for the disk."
            : "")
        + (tuned.conditions.has(Change.PROMPT_WAL_WRITER)
            ? " wal_writer_delay applies to the whole server, which then flushes WAL more often."
            : "");
  }

  private static String gain(Estimate estimate) {
    double alone = estimate.with(Change.NO_WORKERS).ratio(HeapPlan.AUTO);
    return "about "
        + estimate.speedupCell()
        + (alone >= estimate.ratio(HeapPlan.AUTO) * (1 - WORTH_NAMING)
            ? "."
            : ". That needs idle CPUs for %s; without workers it is %s."
                .formatted(Units.count(estimate.workers(), "worker", "workers"), roughly(alone)));
  }

  private static String whyNotJtid(Estimate estimate) {
    return estimate.choices().equals(HeapPlan.STOCK)
        ? "JTID auto would do that too."
        : "at about " + estimate.speedupCell() + ", a gain from jtid isn't certain.";
  }

  private static String vacuum(Stream<String> own, List<String> options, String tables) {
    List<String> all = Stream.concat(own, options.stream()).toList();
    return "VACUUM " + (all.isEmpty() ? "" : "(" + String.join(", ", all) + ") ") + tables + ";";
  }
}
