package jtid.cli.bench.tables;

import static jtid.cli.bench.tables.TableShape.POINT;
import static jtid.cli.bench.tables.TableShape.TWO_KEYS;
import static jtid.cli.bench.tables.TableShape.UUID;
import static jtid.cli.bench.tables.TableShape.deleteRandom;

import java.util.ArrayList;
import java.util.List;
import jtid.cli.bench.tables.TableWorkload.Kind;

/** The group {@code sweep}: unlogged tables of every size with every type of index. */
public final class SweepTables {
  public static final List<String> SIZES = List.of("1mb", "8mb", "32mb", "128mb", "512mb", "2gb");
  public static final List<String> INDEXES =
      List.of("serial", "uuid", "hash", "gist", "spgist", "gin", "brin", "none");

  /** Of the heap: every table's rows are padded to this, with their line pointers. */
  private static final int ROW_BYTES = 148;

  private static final int FEWEST_ROWS = 100;

  private SweepTables() {}

  public static List<TableWorkload> all(double scale) {
    List<TableWorkload> all = new ArrayList<>();
    for (String size : SIZES) {
      long megabytes =
          Long.parseLong(size.replaceAll("\\D", "")) * (size.endsWith("gb") ? 1024 : 1);
      for (String index : INDEXES) {
        all.add(workload("sweep-" + index + "-" + size, shape(index, megabytes * scale), "0.1"));
      }
    }
    all.add(workload("sweep-150mb", shape("serial", 150 * scale), "0.15"));
    return all;
  }

  private static TableWorkload workload(String name, TableShape shape, String deadShare) {
    return TableWorkload.of(name, Kind.SWEEP, shape.unlogged(deleteRandom(deadShare)));
  }

  private static TableShape shape(String index, double megabytes) {
    long rows = Math.max(FEWEST_ROWS, Math.round(megabytes * (1 << 20) / ROW_BYTES));
    return switch (index) {
      case "serial" -> shape(rows, "btree", "i", 4);
      case "uuid" -> shape(rows, "btree", UUID, 16);
      case "hash" -> shape(rows, index, "hashint4(i)", 4);
      case "gist", "spgist" -> shape(rows, index, POINT, 16);
      case "gin" -> shape(rows, index, TWO_KEYS, 29);
      default -> shape(rows, index, "i", 4);
    };
  }

  private static TableShape shape(long rows, String method, String key, int keyBytes) {
    // The tuple's header, the line pointer and the padding's length take 29 bytes.
    String columns = key + " AS c, repeat('x', " + (ROW_BYTES - 29 - keyBytes) + ") AS pad";
    List<String> indexes =
        method.equals("none") ? List.of() : List.of("CREATE INDEX ON t USING " + method + " (c)");
    return new TableShape(rows, ROW_BYTES + 60, columns, indexes);
  }
}
