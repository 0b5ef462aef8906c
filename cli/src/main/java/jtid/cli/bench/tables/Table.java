package jtid.cli.bench.tables;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import jtid.cli.connect.Row;
import jtid.cli.connect.Session;

/**
 * A table as results show it. Names are qualified and quoted.
 *
 * @param leaves its partitions, or else itself
 * @param bytes with indexes and TOAST
 */
public record Table(String name, List<String> leaves, long bytes, long toastBytes) {
  /** Given an array of tables: those, their TOAST tables, and the indexes of both. */
  public static final String RELATIONS =
      """
      WITH heaps AS (SELECT unnest(ARRAY[oid, nullif(reltoastrelid, 0)]) AS oid
                     FROM pg_class WHERE oid = ANY (?::text[]::regclass[])),
      relations AS (SELECT oid FROM heaps WHERE oid IS NOT NULL
                    UNION ALL SELECT indexrelid FROM pg_index
                              WHERE indisvalid AND indrelid IN (TABLE heaps))
      """;

  private static final String LEAVES =
      """
      SELECT (pg_identify_object('pg_class'::regclass, c.oid, 0)).identity AS leaf,
             (pg_identify_object('pg_class'::regclass, coalesce(pg_partition_root(c.oid), c.oid), 0)).identity AS root
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE relkind IN ('r', 'm') AND relispopulated AND relpersistence <> 't'
        AND nspname NOT IN ('pg_catalog', 'information_schema')
      ORDER BY root, leaf
      """;

  private static final String SIZES =
      RELATIONS
          + """
          SELECT sum(pg_relation_size(oid))::bigint AS bytes,
                 coalesce(sum(pg_relation_size(oid)) FILTER (WHERE relnamespace = 'pg_toast'::regnamespace), 0)::bigint AS toast
          FROM relations JOIN pg_class USING (oid)
          """;

  /** The tables of a session's database. */
  static List<Table> allIn(Session session) {
    Map<String, List<String>> leavesByRoot = new LinkedHashMap<>();
    for (Row row : session.rows(LEAVES)) {
      leavesByRoot.computeIfAbsent(row.text("root"), _ -> new ArrayList<>()).add(row.text("leaf"));
    }
    List<Table> tables = new ArrayList<>();
    leavesByRoot.forEach(
        (root, leaves) -> {
          Row sizes = session.row(SIZES, leaves);
          tables.add(new Table(root, leaves, sizes.integer("bytes"), sizes.integer("toast")));
        });
    return tables;
  }

  public boolean isPartitioned() {
    return !leaves.contains(name);
  }
}
