package jtid.regress.sql;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import jtid.regress.harness.Session;
import jtid.regress.harness.SqlError;
import jtid.regress.harness.SuiteDatabase;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An error quotes only the beginning of a name or path, however long that is. */
class LongTextTest {
  @RegisterExtension static final SuiteDatabase database = new SuiteDatabase();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT jtid.attach_dead_tuples('%s')",
        "SELECT jtid.bench('é%s')",
        "SELECT jtid.compare('pg_am', '{builtin,%s}')",
        "VACUUM (JTID '%s') pg_am",
        "SET jtid.vacuum = '%s'",
        "SET jtid.vacuum = '-%s'",
        "SET jtid.jar = '%s'; SELECT jtid.stores()",
        "SET jtid.libjvm = '/%s'; SELECT jtid.stores()",
        "SET jtid.jvm_options = '-%s'; SELECT jtid.stores()",
        "SET jtid.store_jars = '%s'; SELECT jtid.stores()"
      })
  void isAbridged(String statement) {
    try (Session session = database.connect()) {
      session.run("SET log_min_error_statement = panic");
      String sql = statement.formatted("x".repeat(100_000));
      SqlError error = assertThrows(SqlError.class, () -> session.run(sql));
      String text = error.primary() + error.detail() + error.hint();
      assertTrue(text.contains("xxxxxxxx") && text.length() < 5000, () -> text.length() + " bytes");
    }
  }
}
