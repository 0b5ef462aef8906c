package jtid.regress.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import jtid.regress.harness.Session;
import jtid.regress.harness.SuiteDatabase;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How compare asks a store, where that depends on the machine and so is no job for pg_regress. */
class LookupPathTest {
  @RegisterExtension static final SuiteDatabase database = new SuiteDatabase();

  @AutoClose private final Session session = database.connect();

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bloom  | bloom   | (id)
          vector | hnsw    | ((ARRAY[id, id % 7]::vector(2)) vector_l2_ops) WITH (m = 4)
          vector | ivfflat | ((ARRAY[id, id % 7]::vector(2)) vector_l2_ops) WITH (lists = 4)
          """)
  void anExtensionsIndexNeedsNoCallIntoJava(String extension, String method, String definition) {
    assumeTrue(
        session.is("SELECT count(*) = 1 FROM pg_available_extensions WHERE name = ?", extension),
        "this server lacks the extension " + extension);
    session.run(
        "CREATE EXTENSION IF NOT EXISTS " + extension,
        "DROP TABLE IF EXISTS t",
        "CREATE TABLE t AS SELECT generate_series(1, 900) id",
        "CREATE INDEX ON t USING " + method + definition,
        "DELETE FROM t WHERE id % 3 = 0");
    assertEquals(
        List.of(
            method + " builtin per TID 900 300 0 0",
            method + " radix C probe 900 300 0 0",
            method + " array JNI per TID 900 300 900 1"),
        session.column(
            """
              SELECT concat_ws(' ', access_method, store, lookup_path, index_tids, matched, java_calls, java_share, kernel)
              FROM jtid.compare('t', '{builtin,radix,array}', 1)
              """));
  }

  /** With the first key, each posting list has long stretches of one block. The second scatters. */
  @ParameterizedTest
  @ValueSource(strings = {"id / 200 % 50", "hashint4(id)"})
  void onlyALargeIndexStartsTheVectorKernel(String key) throws IOException {
    session.run(
        "DROP TABLE IF EXISTS u",
        "CREATE TABLE u WITH (autovacuum_enabled = off) AS SELECT generate_series(1, 100000) id",
        "CREATE INDEX u_index ON u ((" + key + "))",
        "DELETE FROM u WHERE id % 5 = 0");
    String compare =
        "SELECT concat_ws(' ', matched, java_share, kernel) FROM jtid.compare('u', '{radix}', 1)";
    assertEquals("20000 1 scalar", session.text(compare));
    session.run("UPDATE pg_class SET reltuples = 1e9 WHERE oid = 'u_index'::regclass");
    boolean hasWideVectors = Files.readString(Path.of("/proc/cpuinfo")).contains(" avx2 ");
    assertEquals("20000 1 " + (hasWideVectors ? "vector" : "scalar"), session.text(compare));
  }
}
