package jtid.cli.bench.tables;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The table {@code t}, the same in every run.
 *
 * @param bytesPerRow with the row's index entries
 * @param columns expressions of the row number {@code i}
 */
record TableShape(long rows, int bytesPerRow, String columns, List<String> indexes) {
  /** 128 hashed bits: as scattered as gen_random_uuid(), but repeatable and quicker. */
  static final String UUID =
      "encode(int8send(hashint8extended(i, 1)) || int8send(hashint8extended(i, 2)), 'hex')::uuid";

  static final String POINT =
      "point(hashint4extended(i, 1) & 1048575, hashint4extended(i, 2) & 1048575)";
  static final String TWO_KEYS = "ARRAY[i % 100, 100 + (hashint4(i) & 65535)]";
  static final String TIME = "timestamp '2020-01-01' + i * interval '1 second'";

  TableRecipe unlogged(String... churn) {
    return recipe(false, churn);
  }

  TableRecipe logged(String... churn) {
    return recipe(true, churn);
  }

  private TableRecipe recipe(boolean logged, String... churn) {
    List<String> load = new ArrayList<>();
    load.add("CREATE " + (logged ? "" : "UNLOGGED ") + "TABLE t AS " + query());
    load.addAll(indexes);
    return new TableRecipe(rows * bytesPerRow, logged, load, List.of(churn), Optional.empty());
  }

  String query() {
    return "SELECT " + columns + " FROM (SELECT generate_series(1, " + rows + ") AS i) numbers";
  }

  /** Whole thousands of rows, so that keys in rotation are equally common. */
  static long scaled(double millions, double scale) {
    return Math.max(1, Math.round(millions * 1000 * scale)) * 1000;
  }

  static String deleteRandom(String share) {
    return "DELETE FROM t WHERE random() < " + share;
  }
}
