package jtid.regress.vacuum;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The buffer ring is made larger only where nobody has chosen its size. */
class BufferRingTest {
  private static final int DEFAULT_RING_PAGES = 256;

  /** 5,600 pages, of which a larger ring takes a sixteenth. */
  private static final Fixture UNCACHED =
      Fixture.of(
          "CREATE TABLE t (id int, pad char(500)) WITH (fillfactor = 10)",
          "INSERT INTO t SELECT generate_series(1, 5600), ''");

  @ParameterizedTest(name = "{0}; {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT                                | FREEZE                           | true
          SELECT                                | FREEZE, BUFFER_USAGE_LIMIT '2MB' | false
          SET vacuum_buffer_usage_limit = '2MB' | FREEZE                           | false
          SET vacuum_cost_delay = 0.001         | FREEZE                           | false
          """)
  void theRingStaysInSharedBuffers(String setting, String options, boolean isLarger) {
    try (Twin twin = new Twin(UNCACHED)) {
      twin.session().run(setting);
      long cached =
          twin.pagesCachedBy("VACUUM (JTID builtin, PARALLEL 0, " + options + ") t", false);
      assertEquals(isLarger, cached > DEFAULT_RING_PAGES * 1.2, cached + " pages are cached");
    }
  }
}
