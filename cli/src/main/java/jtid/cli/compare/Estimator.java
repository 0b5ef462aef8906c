package jtid.cli.compare;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import jtid.cli.connect.Row;
import jtid.cli.connect.Session;
import jtid.cli.console.Progress;
import jtid.cli.measure.IndexScan;
import jtid.cli.measure.Stores;

/** Measures the tables of one VACUUM statement, in its order. */
public final class Estimator {
  /** An SSD's. Nothing on the server tells the real figure without writing to it. */
  static final int DEFAULT_WAL_MEGABYTES_PER_SECOND = 2000;

  private static final String PLAN =
      "SELECT relation::oid::bigint AS oid, * FROM jtid.plan_vacuum(?::bigint::oid, ?, ?)";

  /** What has been found out about a table. An error leaves it with the heaps that were done. */
  record Findings(List<HeapPlan> heaps, List<IndexScan> scans, List<HeldRows> held) {
    Findings() {
      this(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }
  }

  /** How to measure. {@code beforeQuery} may stop it by throwing. */
  record Method(
      Session session,
      Conditions conditions,
      List<String> stores,
      int runs,
      boolean freezeOnly,
      Runnable beforeQuery) {}

  private final Method method;
  private final Set<String> withJvm = new HashSet<>();

  Estimator(Method method) {
    this.method = method;
  }

  /** The estimate that {@code jtid compare} gives by default, for tables without partitions. */
  public static Estimate estimate(Session session, List<String> tables, boolean freezeOnly) {
    Catalog catalog = new Catalog(session);
    Conditions conditions = Conditions.of(session, DEFAULT_WAL_MEGABYTES_PER_SECOND);
    List<String> stores = List.of(Stores.BUILTIN, Stores.RADIX);
    Estimator estimator =
        new Estimator(
            new Method(
                session, conditions, stores, CompareOptions.DEFAULT_RUNS, freezeOnly, () -> {}));
    Findings findings = new Findings();
    for (String name : tables) {
      estimator.measure(catalog.table(catalog.resolve(name, "table"), _ -> true), findings);
    }
    return new Estimate(findings.heaps(), conditions);
  }

  void measure(Table table, Findings findings) {
    for (Target heap : table.heaps()) {
      method.beforeQuery().run();
      Progress.status("Reading " + heap.name());
      List<Row> rows =
          method
              .session()
              .rows(PLAN, heap.oid(), method.freezeOnly(), withJvm.contains(HeapPlan.AUTO));
      HeldRows.among(method.session().notices()).ifPresent(findings.held()::add);
      Map<Long, List<IndexScan>> scans = new HashMap<>();
      try {
        for (Target.Index index : heap.chosen()) {
          List<IndexScan> ofIndex = scan(table, index);
          scans.put(index.oid(), ofIndex);
          findings.scans().addAll(ofIndex);
        }
      } finally {
        if (!scans.isEmpty() || heap.chosen().isEmpty()) {
          findings.heaps().add(plan(rows, scans));
        }
      }
    }
  }

  private List<IndexScan> scan(Table table, Target.Index index) {
    method.beforeQuery().run();
    Progress.status("Scanning " + index.name());
    // By OID, as few roles may look up a name in the schema pg_toast.
    return IndexScan.run(
        method.session(),
        table.name(),
        method.stores(),
        method.runs(),
        List.of(Long.toString(index.oid())));
  }

  private HeapPlan plan(List<Row> rows, Map<Long, List<IndexScan>> scans) {
    List<HeapPlan.Index> indexes =
        rows.stream()
            .skip(1)
            .map(row -> new HeapPlan.Index(row, scans.getOrDefault(row.integer("oid"), List.of())))
            .toList();
    HeapPlan plan = new HeapPlan(rows.getFirst(), indexes, Set.copyOf(withJvm));
    Stream.concat(Stream.of(HeapPlan.AUTO), method.stores().stream())
        .filter(asked -> plan.needsJvm(asked, method.conditions()))
        .forEach(withJvm::add);
    return plan;
  }
}
