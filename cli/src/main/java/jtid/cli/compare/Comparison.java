package jtid.cli.compare;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import jtid.cli.connect.Extension;
import jtid.cli.connect.Session;
import jtid.cli.console.Failure;
import jtid.cli.console.Interruption;
import jtid.cli.console.Progress;
import jtid.cli.measure.IndexScan;
import jtid.cli.measure.ServerFacts;
import jtid.cli.measure.Stores;
import jtid.cli.report.Output;
import jtid.cli.report.Report;
import jtid.cli.report.Section;
import jtid.cli.report.Units;

/** Scans the chosen indexes, each in a transaction of its own, until the time budget is spent. */
final class Comparison {
  private static final String LOCK_NOT_AVAILABLE = "55P03";
  private static final String QUERY_CANCELED = "57014";

  private final Session session;
  private final CompareOptions options;
  private final Output output;
  private final Report report;
  private final List<Recommendation> recommendations = new ArrayList<>();
  private final long started = System.nanoTime();

  Comparison(Session session, CompareOptions options, Output output) {
    this.session = session;
    this.options = options;
    this.output = output;
    Choice.useSafeSearchPath(session);
    session.set("lock_timeout", String.valueOf(options.lockTimeout.toMillis()));
    session.set("statement_timeout", String.valueOf(options.timeBudget.toMillis()));
    report = new Report("jtid compare: database " + session.text("SELECT current_database()"));
  }

  /** Returns whether everything that was asked for was measured. */
  boolean run() {
    Extension.require(session);
    // Should this process be killed outright, the server notices and stops scanning.
    session.set("client_connection_check_interval", "1s");
    Choice choice = Choice.of(session, options);
    List<String> stores = Stores.of(session).afterBuiltin(options.stores);
    if (stores.size() < 2) {
      throw new Failure("builtin is the baseline: give --stores another store to compare with it");
    }
    List<Target> targets = targets(choice);
    announce(targets, stores.size());
    if (!options.dryRun) {
      measure(targets, stores);
    }
    report.problems().forEach(problem -> Progress.say("jtid: " + problem));
    return report.problems().isEmpty();
  }

  private List<Target> targets(Choice choice) {
    Catalog catalog = new Catalog(session);
    List<Target> targets = new ArrayList<>();
    for (long table : choice.tables()) {
      try {
        Target target = catalog.target(table, choice::wantsIndex);
        if (target.chosen().isEmpty()) {
          Progress.say(
              target.name() + " has no valid index to scan, so no store would change its vacuum.");
        } else {
          targets.add(target);
        }
      } catch (Failure e) {
        skip(catalog.name(table), e);
      }
    }
    return targets;
  }

  private void announce(List<Target> targets, int stores) {
    if (targets.isEmpty()) {
      if (report.problems().isEmpty()) {
        Progress.say(
            options.top == null
                ? "Nothing to compare."
                : "Nothing to compare: no indexed table that this role may maintain has dead rows.");
      }
      return;
    }
    Progress.say(
        "Reading up to %s: %s of %s, %s with each of %d stores. Time budget: %s."
            .formatted(
                Units.bytes(
                    targets.stream()
                        .mapToDouble(target -> target.bytesToRead(stores, options.runs))
                        .sum()),
                Units.count(
                    targets.stream().mapToLong(target -> target.chosen().size()).sum(),
                    "index",
                    "indexes"),
                Units.count(targets.size(), "table", "tables"),
                Units.count(options.runs, "run", "runs"),
                stores,
                options.timeBudget.isZero()
                    ? "none"
                    : Units.time((double) options.timeBudget.toMillis())));
  }

  private void measure(List<Target> targets, List<String> stores) {
    report.facts(ServerFacts.of(session));
    report.facts(Map.of("runs", String.valueOf(options.runs)));
    Estimate.Conditions conditions = Estimate.Conditions.of(session);
    try {
      for (Target target : targets) {
        List<IndexScan> scans = new ArrayList<>();
        try {
          target.chosen().forEach(index -> scans.addAll(scan(target, index, stores)));
        } catch (Failure e) {
          skip((scans.isEmpty() ? "" : "the rest of ") + target.name(), e);
        } finally {
          if (!scans.isEmpty()) {
            present(new Estimate(target, scans, conditions), stores);
          }
        }
      }
    } finally {
      if (!recommendations.isEmpty()) {
        report.summary(Recommendation.summary(recommendations));
      }
      output.finish(report);
    }
  }

  private List<IndexScan> scan(Target target, Target.Index index, List<String> stores) {
    if (budgetIsSpent()) {
      throw new Failure("out of time", QUERY_CANCELED, null);
    }
    if (!options.timeBudget.isZero()) {
      session.set("statement_timeout", String.valueOf(Math.max(1, remainingMs() + 1)));
    }
    Progress.status("Scanning " + index.name());
    return IndexScan.run(session, target.name(), stores, options.runs, List.of(index.name()));
  }

  private long remainingMs() {
    return options.timeBudget.minusNanos(System.nanoTime() - started).toMillis();
  }

  private boolean budgetIsSpent() {
    return !options.timeBudget.isZero() && remainingMs() <= 0;
  }

  /** Notes why a table was left. A cancel, or the loss of the connection, ends the command. */
  private void skip(String what, Failure cause) {
    String state = cause.sqlState();
    if (Interruption.requested()) {
      report.problem("interrupted at " + what);
      throw cause;
    } else if (state.equals(LOCK_NOT_AVAILABLE)) {
      report.problem(
          "skipped "
              + what
              + ", which is locked, perhaps by a vacuum: try later, or raise --lock-timeout");
    } else if (state.equals(QUERY_CANCELED) && budgetIsSpent()) {
      report.problem(
          "skipped " + what + ", as the time budget ran out: raise --time-budget, or lower --runs");
    } else {
      report.problem("skipped " + what + ": " + cause.getMessage());
      if (state.startsWith("08") || state.startsWith("57")) {
        throw cause;
      }
    }
  }

  private void present(Estimate estimate, List<String> stores) {
    Recommendation recommendation = Recommendation.of(estimate, stores);
    recommendations.add(recommendation);
    Target target = estimate.target();
    String title =
        "%s: %s, %s dead TIDs"
            .formatted(
                target.name(),
                Units.bytes((double) target.pages() * target.pageBytes()),
                Units.count(estimate.deadTids()));
    Section section = IndexScan.section(title, estimate.scans());
    section.note(recommendation.sentence());
    section.chart(recommendation.phases(stores));
    estimate
        .scans()
        .forEach(
            scan ->
                recommendation.addTo(report.record().withAll(scan.row().columns()), scan.store()));
    output.detail(report, section);
  }
}
