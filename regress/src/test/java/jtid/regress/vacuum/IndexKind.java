package jtid.regress.vacuum;

import java.util.Locale;
import jtid.regress.harness.Session;

/** The index types, each with two indexes so that a worker has one to take. */
enum IndexKind {
  BTREE("(id)", "(few)"),
  HASH("(id)", "(few)"),
  GIST("(place)", "(int4range(few, few + 5))"),
  SPGIST("(place)", "(md5(id::text))"),
  GIN("(tags)", "((ARRAY[few])) WITH (fastupdate = off)"),
  BRIN("(id) WITH (pages_per_range = 4)", "(few)"),
  BLOOM("(few)", "(id, few)"),
  HNSW(
      "((embedding::vector(3)) vector_l2_ops) WITH (m = 4, ef_construction = 8) WHERE id % 8 = 0",
      "((embedding::halfvec(3)) halfvec_l2_ops) WITH (m = 4, ef_construction = 8) WHERE id < 500"),
  IVFFLAT(
      "((embedding::vector(3)) vector_l2_ops) WITH (lists = 8)",
      "((embedding::halfvec(3)) halfvec_l2_ops) WITH (lists = 1)");

  private final String first;
  private final String second;

  IndexKind(String first, String second) {
    this.first = first;
    this.second = second;
  }

  boolean available() {
    if (!needsPgvector()) {
      return true;
    }
    try (Session session = AssertingServer.get().connect()) {
      return session.is("SELECT count(*) = 1 FROM pg_available_extensions WHERE name = 'vector'");
    }
  }

  /**
   * Returns a table t with these indexes. Some rows came after the indexes, so GIN has a pending
   * list and BRIN a range to summarize. The dead rows are scattered, and fill one stretch too,
   * which empties index pages.
   */
  static Fixture table(IndexKind... kinds) {
    StringBuilder indexes = new StringBuilder();
    for (IndexKind kind : kinds) {
      String create = "CREATE INDEX ON t USING " + kind.name().toLowerCase(Locale.ROOT) + " ";
      indexes.append(kind.needsPgvector() ? "CREATE EXTENSION IF NOT EXISTS vector;" : "");
      indexes.append(create + kind.first + ";" + create + kind.second + ";");
    }
    String insert =
        """
        INSERT INTO t SELECT i, i %% 7, point(i, hashint4(i) %% 1000), ARRAY[0, i %% 50, i],
          ARRAY[i %% 97, i %% 89, i / 50] FROM generate_series(%d, %d) i
        """;
    return Fixture.of(
        "CREATE TABLE t (id int, few int, place point, tags int[], embedding real[])",
        insert.formatted(1, 4500),
        indexes.toString(),
        insert.formatted(4501, 5000),
        "DELETE FROM t WHERE hashint4(id) % 4 = 0 OR id BETWEEN 1000 AND 2200");
  }

  private boolean needsPgvector() {
    return this == HNSW || this == IVFFLAT;
  }
}
