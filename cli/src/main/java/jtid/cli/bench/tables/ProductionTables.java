package jtid.cli.bench.tables;

import static jtid.cli.bench.tables.TableShape.TIME;
import static jtid.cli.bench.tables.TableShape.UUID;
import static jtid.cli.bench.tables.TableShape.deleteRandom;
import static jtid.cli.bench.tables.TableShape.scaled;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import jtid.cli.bench.tables.TableWorkload.Kind;
import jtid.cli.bench.tables.TableWorkload.Trait;

/**
 * Tables as an application leaves them: logged, frozen before the churn, so that the visibility map
 * is mostly set, and read once after it, which prunes the full pages.
 */
public final class ProductionTables {
  private static final String FREEZE = "VACUUM (FREEZE, ANALYZE) t";
  private static final String READ = "SELECT count(*) FROM t";
  private static final String PRIMARY_KEY = "ALTER TABLE t ADD PRIMARY KEY (id)";

  private ProductionTables() {}

  /** Each table in shared_buffers, then at ten times their size, which uses the same build. */
  public static List<TableWorkload> all(double scale) {
    return Stream.of(
            cachedAndCold("accounts", accounts(scaled(8, scale))),
            cachedAndCold("orders", orders(scaled(9, scale))),
            cachedAndCold("events", events(scaled(11, scale))),
            cachedAndCold("documents", documents(scaled(0.3, scale))),
            cachedAndCold("freeze", neverVacuumed(scaled(14, scale)), Trait.FREEZE, Trait.NO_CHURN))
        .flatMap(List::stream)
        .toList();
  }

  private static List<TableWorkload> cachedAndCold(
      String name, TableRecipe recipe, Trait... traits) {
    Trait[] cold = Stream.concat(Stream.of(traits), Stream.of(Trait.COLD)).toArray(Trait[]::new);
    return List.of(
        TableWorkload.of(name, Kind.PRODUCTION, recipe, traits),
        TableWorkload.of(name + "-cold", Kind.PRODUCTION, recipe, cold));
  }

  /** The columns of pgbench_accounts. */
  private static TableRecipe accounts(long rows) {
    String columns = "i AS aid, (i - 1) / 100000 + 1 AS bid, 0 AS abalance, ''::char(84) AS filler";
    List<String> indexes =
        List.of("ALTER TABLE t ADD PRIMARY KEY (aid)", "CREATE INDEX by_balance ON t (abalance)");
    // Adding 0.5 keeps the amount from being 0, which would leave the indexes alone.
    String update =
        "UPDATE t SET abalance = abalance + (hashint4(aid) % 5000 + 0.5) * 2 WHERE random() < 0.15";
    return new TableShape(rows, 190, columns, indexes).logged(FREEZE, update, READ);
  }

  private static TableRecipe orders(long rows) {
    long old = rows / 10 * 9;
    String columns =
        "i::bigint AS id, "
            + UUID
            + " AS reference, (hashint4(i) & 2147483647) % "
            + rows / 10
            + " AS customer,"
            + " CASE WHEN i > "
            + old
            + " THEN 'open' ELSE 'done' END AS status, "
            + TIME
            + " AS created";
    List<String> indexes =
        List.of(
            PRIMARY_KEY,
            "CREATE INDEX by_reference ON t (reference)",
            "CREATE INDEX by_customer ON t (customer)",
            "CREATE INDEX unfinished ON t (created) WHERE status <> 'done'");
    String update =
        "UPDATE t SET status = CASE WHEN random() < 0.5 THEN 'sent' ELSE 'done' END WHERE id > "
            + old;
    return new TableShape(rows, 165, columns, indexes).logged(FREEZE, update, READ);
  }

  private static TableRecipe events(long rows) {
    String columns = UUID + " AS id, " + TIME + " AS created, repeat('x', 23) AS payload";
    String delete =
        "DELETE FROM t WHERE created <= timestamp '2020-01-01' + "
            + rows / 20
            + " * interval '1 second'";
    return new TableShape(rows, 110, columns, List.of(PRIMARY_KEY)).logged(FREEZE, delete, READ);
  }

  private static TableRecipe documents(long rows) {
    String columns = "i, " + attributes("i") + ", " + body("i");
    // Uncompressed, since this text would shrink so much that it stayed out of the TOAST table.
    List<String> load =
        List.of(
            "CREATE TABLE t (id int, attributes jsonb, body text STORAGE EXTERNAL)",
            "INSERT INTO t " + new TableShape(rows, 0, columns, List.of()).query(),
            PRIMARY_KEY,
            "CREATE INDEX by_attributes ON t USING gin (attributes)");
    String update =
        "UPDATE t SET attributes = "
            + attributes("id + " + rows)
            + ", body = "
            + body("-id")
            + " WHERE random() < 0.1";
    List<String> churn = List.of(FREEZE, update, "SELECT sum(length(body)) FROM t");
    return new TableRecipe(rows * 4700, true, load, churn, Optional.empty());
  }

  private static String attributes(String number) {
    return """
        jsonb_build_object('kind', (N) % 100, 'author', hashint4(N) & 65535,
                           'tags', ARRAY(SELECT hashint4extended(N, tag) & 4095 FROM generate_series(1, 8) tag))
        """
        .replace("N", number);
  }

  private static String body(String number) {
    return "repeat(md5((" + number + ")::text), 120)";
  }

  private static TableRecipe neverVacuumed(long rows) {
    String columns =
        "i::bigint AS id, " + TIME + " AS created, hashint4(i) AS device, i % 1000 AS reading";
    return new TableShape(rows, 78, columns, List.of(PRIMARY_KEY)).logged(READ);
  }

  /** A serial and a UUID index, and a share of the rows deleted at random. */
  static TableRecipe twoIndexes(long rows, int padding, String deadShare) {
    String columns = "i AS id, " + UUID + " AS c, repeat('x', " + padding + ") AS pad";
    List<String> indexes =
        List.of("CREATE UNIQUE INDEX by_serial ON t (id)", "CREATE INDEX by_uuid ON t (c)");
    return new TableShape(rows, 110 + padding, columns, indexes)
        .logged(FREEZE, deleteRandom(deadShare), READ);
  }

  public static TableWorkload demo(long rows) {
    return TableWorkload.of("demo", Kind.PRODUCTION, twoIndexes(rows, 120, "0.05"));
  }
}
