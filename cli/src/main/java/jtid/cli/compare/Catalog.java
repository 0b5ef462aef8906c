package jtid.cli.compare;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import jtid.cli.connect.Row;
import jtid.cli.connect.Session;
import jtid.cli.console.Failure;

/** Turns the user's names into tables and indexes. */
final class Catalog {
  /** What to_regclass raises for text that is no qualified name, or names a closed schema. */
  private static final Set<String> NOT_A_NAME = Set.of("42601", "42602", "0A000", "42501");

  private static final String DESCRIBE =
      """
      SELECT c.oid::bigint, format('%I.%I', nspname, relname) AS name, relkind::text,
             has_table_privilege(c.oid, 'MAINTAIN') AS allowed, quote_ident(current_user) AS role,
             has_schema_privilege(n.oid, 'USAGE') AS reachable, quote_ident(nspname) AS schema
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = ?::bigint::oid
      """;

  /** A partitioned table or index stands for its leaves, and any other relation for itself. */
  private static final String LEAVES =
      """
      WITH RECURSIVE tree AS (
        SELECT oid, relkind FROM pg_class WHERE oid = ?::bigint::oid
        UNION ALL
        SELECT c.oid, c.relkind FROM tree JOIN pg_inherits ON inhparent = tree.oid
        JOIN pg_class c ON c.oid = inhrelid WHERE tree.relkind IN ('p', 'I'))
      SELECT oid::bigint FROM tree WHERE relkind IN ('r', 'm', 'i') ORDER BY oid::regclass::text
      """;

  private final Session session;

  Catalog(Session session) {
    this.session = session;
  }

  /** Reads a name as SQL would, and failing that as a relation's exact name. */
  long resolve(String name, String kind) {
    List<Row> found = List.of();
    try {
      found =
          session.rows(
              "SELECT r::oid::bigint AS oid FROM pg_catalog.to_regclass(?) r WHERE r IS NOT NULL",
              name);
    } catch (Failure e) {
      if (!NOT_A_NAME.contains(e.sqlState())) {
        throw e;
      }
    }
    if (found.isEmpty()) {
      found =
          session.rows(
              """
              SELECT c.oid::bigint FROM pg_catalog.pg_class c
              JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
              WHERE relname::text = ? AND pg_catalog.pg_table_is_visible(c.oid)
                 OR nspname::text || '.'::text || relname::text = ?
              """,
              name,
              name);
    }
    if (found.size() != 1) {
      throw new Failure(
          "no %s %s in database %s: write schema.name, with double quotes as in SQL"
              .formatted(kind, name, session.text("SELECT pg_catalog.current_database()")));
    }
    return found.getFirst().integer("oid");
  }

  /**
   * The tables with the most dead rows, those of TOAST included, among the ones that this role may
   * maintain and where an index has work to do.
   */
  List<Long> mostDead(int count) {
    String sql =
        """
        SELECT relid::bigint AS oid FROM pg_stat_user_tables s JOIN pg_class c ON c.oid = relid,
          pg_stat_get_dead_tuples(reltoastrelid) AS dead_toast
        WHERE relkind IN ('r', 'm') AND relpersistence <> 't'
          AND has_table_privilege(relid, 'MAINTAIN') AND has_schema_privilege(relnamespace, 'USAGE')
          AND (dead_toast > 0
               OR n_dead_tup > 0 AND relid IN (SELECT indrelid FROM pg_index WHERE indisvalid))
        ORDER BY n_dead_tup + dead_toast DESC, relid LIMIT ?
        """;
    return oids(session.rows(sql, count));
  }

  List<Long> tableLeaves(long table) {
    return leaves(
        mainTable(table),
        Set.of("r", "m", "p"),
        " isn't a table or a materialized view: name one, and choose indexes with --index");
  }

  List<Long> indexLeaves(long index) {
    return leaves(index, Set.of("i", "I"), " isn't an index: give --index an index's name");
  }

  private List<Long> leaves(long relation, Set<String> kinds, String complaint) {
    Row row = session.row(DESCRIBE, relation);
    if (!kinds.contains(row.text("relkind"))) {
      throw new Failure(row.text("name") + complaint);
    }
    return oids(session.rows(LEAVES, relation));
  }

  long tableOf(long index) {
    String sql = "SELECT indrelid::bigint AS oid FROM pg_index WHERE indexrelid = ?::bigint::oid";
    return mainTable(session.row(sql, index).integer("oid"));
  }

  /** A TOAST table stands for the table that it belongs to. */
  long mainTable(long relation) {
    List<Long> owners =
        oids(
            session.rows(
                "SELECT oid::bigint FROM pg_class WHERE reltoastrelid = nullif(?::bigint, 0)::oid",
                relation));
    return owners.isEmpty() ? relation : owners.getFirst();
  }

  String name(long relation) {
    return session.row(DESCRIBE, relation).text("name");
  }

  void requireMaintain(long table) {
    Row row = session.row(DESCRIBE, table);
    String role = row.text("role");
    if (!row.bool("allowed")) {
      throw new Failure(
          "role %s may not maintain %s: run GRANT MAINTAIN ON %s TO %s"
              .formatted(role, row.text("name"), row.text("name"), role));
    }
    if (!row.bool("reachable")) {
      throw new Failure(
          "role %s can't reach %s: run GRANT USAGE ON SCHEMA %s TO %s"
              .formatted(role, row.text("name"), row.text("schema"), role));
    }
  }

  /** Sizes a table, its TOAST table and their indexes. Only this can wait for a lock. */
  Table table(long table, Predicate<Long> wantsIndex) {
    String toast =
        "SELECT reltoastrelid::bigint AS oid FROM pg_class WHERE oid = ?::bigint::oid AND pg_relation_size(reltoastrelid) > 0";
    return new Table(
        Stream.concat(Stream.of(table), oids(session.rows(toast, table)).stream())
            .map(heap -> target(heap, wantsIndex))
            .toList());
  }

  private Target target(long table, Predicate<Long> wantsIndex) {
    int pageBytes = Integer.parseInt(session.text("SELECT current_setting('block_size')"));
    long bytes =
        session
            .row("SELECT coalesce(pg_relation_size(?::bigint::oid), 0) AS bytes", table)
            .integer("bytes");
    List<Row> indexes =
        session.rows(
            """
            SELECT indexrelid::bigint AS oid, indexrelid::regclass::text AS name, indisvalid,
                   coalesce(pg_relation_size(indexrelid), 0) AS bytes, amname = 'gin' AS gin
            FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am a ON a.oid = relam
            WHERE indrelid = ?::bigint::oid AND indisready ORDER BY name
            """,
            table);
    List<Target.Index> chosen =
        indexes.stream()
            .filter(index -> index.bool("indisvalid") && wantsIndex.test(index.integer("oid")))
            .map(
                index ->
                    new Target.Index(
                        index.integer("oid"),
                        index.text("name"),
                        index.integer("bytes") / pageBytes,
                        index.bool("gin")))
            .toList();
    return new Target(table, name(table), bytes / pageBytes, pageBytes, chosen);
  }

  private static List<Long> oids(List<Row> rows) {
    return rows.stream().map(row -> row.integer("oid")).toList();
  }
}
