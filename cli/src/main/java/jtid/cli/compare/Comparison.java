package jtid.cli.compare;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import jtid.cli.connect.Extension;
import jtid.cli.connect.Session;
import jtid.cli.console.Failure;
import jtid.cli.console.Interruption;
import jtid.cli.console.Progress;
import jtid.cli.measure.ServerFacts;
import jtid.cli.measure.Stores;
import jtid.cli.report.Output;
import jtid.cli.report.Report;
import jtid.cli.report.Units;

/** Scans the chosen indexes, each in a transaction of its own, until the time budget is spent. */
final class Comparison {
  private static final String LOCK_NOT_AVAILABLE = "55P03";
  private static final String QUERY_CANCELED = "57014";

  /** Sizing a table waits in the lock's queue and with a snapshot, so it waits in short turns. */
  private static final Duration SIZING_LOCK_TIMEOUT = Duration.ofMillis(500);

  private final Session session;
  private final CompareOptions options;
  private final Output output;
  private final Report report;

  /** For each table, the name that VACUUM would be given: its own, or its parent's. */
  private final Map<Long, String> vacuumedAs = new HashMap<>();

  private final long started = System.nanoTime();

  Comparison(Session session, CompareOptions options, Output output) {
    this.session = session;
    this.options = options;
    this.output = output;
    Choice.useSafeSearchPath(session);
    // At a higher level, jtid.compare would have to keep its snapshot.
    session.set("default_transaction_isolation", "read committed");
    session.set("client_min_messages", "notice");
    setLockTimeout(options.lockTimeout);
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
    List<Table> tables = tables(choice);
    announce(tables, stores.size());
    if (!options.dryRun) {
      measure(tables, stores);
    }
    report.problems().forEach(problem -> Progress.say("jtid: " + problem));
    return report.problems().isEmpty();
  }

  private void setLockTimeout(Duration timeout) {
    session.set("lock_timeout", String.valueOf(timeout.toMillis()));
  }

  private List<Table> tables(Choice choice) {
    Catalog catalog = new Catalog(session);
    List<Table> tables = new ArrayList<>();
    if (options.lockTimeout.isZero() || options.lockTimeout.compareTo(SIZING_LOCK_TIMEOUT) > 0) {
      setLockTimeout(SIZING_LOCK_TIMEOUT);
    }
    choice.tables().forEach((table, named) -> vacuumedAs.put(table, catalog.name(named)));
    for (long oid : choice.tables().keySet()) {
      try {
        tables.add(size(catalog, oid, choice));
      } catch (Failure e) {
        skip(catalog.name(oid), e);
      }
    }
    setLockTimeout(options.lockTimeout);
    return tables;
  }

  private Table size(Catalog catalog, long oid, Choice choice) {
    long begun = System.nanoTime();
    while (true) {
      try {
        return catalog.table(oid, choice::wantsIndex);
      } catch (Failure e) {
        boolean patient =
            options.lockTimeout.isZero()
                || System.nanoTime() - begun < options.lockTimeout.toNanos();
        if (!e.sqlState().equals(LOCK_NOT_AVAILABLE)) {
          throw e;
        }
        if (!patient) {
          throw new Failure("lock_timeout has passed", LOCK_NOT_AVAILABLE, e);
        }
        checkBudget();
      }
    }
  }

  private void announce(List<Table> tables, int stores) {
    List<Target> targets = tables.stream().flatMap(table -> table.heaps().stream()).toList();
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
                Units.count(tables.size(), "table", "tables"),
                Units.count(options.runs, "run", "runs"),
                stores,
                options.timeBudget.isZero()
                    ? "none"
                    : Units.time((double) options.timeBudget.toMillis())));
    Progress.say(
        "It changes no table page and holds back no rows. Scanning an index writes little WAL"
            + pendingListWarning(targets));
  }

  private static String pendingListWarning(List<Target> targets) {
    double ginBytes = 0;
    for (Target target : targets) {
      for (Target.Index index : target.chosen()) {
        ginBytes += index.isGin() ? (double) index.pages() * target.pageBytes() : 0;
      }
    }
    return ginBytes == 0
        ? "."
        : ", except that a GIN index first flushes its pending list, as in VACUUM. That can log each of their pages: %s."
            .formatted(Units.bytes(ginBytes));
  }

  private void measure(List<Table> tables, List<String> stores) {
    report.facts(ServerFacts.of(session));
    report.facts(Map.of("runs", String.valueOf(options.runs)));
    Estimator.Method method =
        new Estimator.Method(
            session,
            Conditions.of(session, options.walMegabytesPerSecond),
            stores,
            options.runs,
            options.freezeOnly,
            this::limitNextQuery);
    ComparisonReport results = new ComparisonReport(report, output, method);
    Map<String, Estimator> estimators = new HashMap<>();
    try {
      for (Table table : tables) {
        String name = Objects.requireNonNull(vacuumedAs.get(table.heaps().getFirst().oid()));
        Estimator.Findings findings = new Estimator.Findings();
        try {
          estimators.computeIfAbsent(name, _ -> new Estimator(method)).measure(table, findings);
        } catch (Failure e) {
          skip((findings.heaps().isEmpty() ? "" : "the rest of ") + table.name(), e);
        } finally {
          if (!findings.heaps().isEmpty()) {
            results.add(table, name, findings);
          }
        }
      }
    } finally {
      results.summarize(
          vacuumedAs.values().stream()
              .collect(Collectors.groupingBy(name -> name, Collectors.counting())));
      output.finish(report);
    }
  }

  private void checkBudget() {
    if (budgetIsSpent()) {
      throw new Failure("out of time", QUERY_CANCELED, null);
    }
  }

  private void limitNextQuery() {
    checkBudget();
    if (!options.timeBudget.isZero()) {
      session.set("statement_timeout", String.valueOf(Math.max(1, remainingMs() + 1)));
    }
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
    } else if (state.equals(LOCK_NOT_AVAILABLE)
        && String.valueOf(cause.getMessage()).contains("lock_timeout")) {
      report.problem(
          "skipped "
              + what
              + ", which is locked, perhaps by a vacuum: try later, or raise --lock-timeout, which holds nobody up");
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
}
