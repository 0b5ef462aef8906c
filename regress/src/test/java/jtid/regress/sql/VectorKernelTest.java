package jtid.regress.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import jtid.regress.harness.Session;
import jtid.regress.harness.SuiteDatabase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The radix store starts its vector kernel only for an index that is large enough to repay it. */
class VectorKernelTest {
  @RegisterExtension static final SuiteDatabase database = new SuiteDatabase();

  private static final String COMPARE =
      "SELECT matched FROM jtid.compare('t', '{builtin,radix}', 1) WHERE store = 'radix'";

  @Test
  void theIndexsSizeChooses() {
    try (Session session = database.connect()) {
      // Each posting list has long stretches of one block, and a page's lists span many blocks.
      session.run(
          "CREATE TABLE t WITH (autovacuum_enabled = off) AS SELECT generate_series(1, 100000) id",
          "CREATE INDEX t_index ON t ((id / 200 % 50))",
          "DELETE FROM t WHERE id % 5 = 0",
          "SET client_min_messages = debug1");
      long matched = session.number(COMPARE);
      assertEquals(20_000, matched);
      assertEquals(List.of(), kernels(session));

      session.run("UPDATE pg_class SET reltuples = 1e9 WHERE oid = 't_index'::regclass");
      assertEquals(matched, session.number(COMPARE));
      List<String> kernels = kernels(session);
      assertEquals(1, kernels.size(), kernels::toString);
      assertTrue(
          kernels.getFirst().matches(".*(vector kernel|no 512-bit vectors).*"), kernels::toString);
    }
  }

  private static List<String> kernels(Session session) {
    return session.takeNotices().stream()
        .filter(text -> text.contains(" kernel"))
        .distinct()
        .toList();
  }
}
