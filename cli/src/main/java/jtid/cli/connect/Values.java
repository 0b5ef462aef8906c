package jtid.cli.connect;

import java.math.BigDecimal;
import java.util.Collection;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Java's values as query parameters, and the server's as Java's. */
final class Values {
  // The OIDs of built-in types, which never change.
  private static final int BOOL = 16;
  private static final int BYTEA = 17;
  private static final int INT8 = 20;
  private static final int INT2 = 21;
  private static final int INT4 = 23;
  private static final int TEXT = 25;
  private static final int OID = 26;
  private static final int FLOAT4 = 700;
  private static final int FLOAT8 = 701;
  private static final int TEXT_ARRAY = 1009;
  private static final int NUMERIC = 1700;

  private static final Pattern QUOTED_OR_PLACEHOLDER =
      Pattern.compile("'[^']*'|\"[^\"]*\"|--.*|\\?");

  private Values() {}

  /** Turns each ? that is outside quotes and comments into $1, $2 and so on. */
  static String numberPlaceholders(String sql) {
    int[] count = {0};
    return QUOTED_OR_PLACEHOLDER
        .matcher(sql)
        .replaceAll(found -> found.group().equals("?") ? "\\$" + ++count[0] : "$0");
  }

  static int typeOf(Object parameter) {
    return switch (parameter) {
      case Boolean _ -> BOOL;
      case Integer _ -> INT4;
      case Long _ -> INT8;
      case Double _ -> FLOAT8;
      case byte[] _ -> BYTEA;
      case Collection<?> _ -> TEXT_ARRAY;
      default -> TEXT;
    };
  }

  static String format(Object parameter) {
    return parameter instanceof Collection<?> values
        ? values.stream()
            .map(value -> '"' + String.valueOf(value).replaceAll("[\"\\\\]", "\\\\$0") + '"')
            .collect(Collectors.joining(",", "{", "}"))
        : parameter.toString();
  }

  static Object parse(int type, String text) {
    return switch (type) {
      case BOOL -> text.equals("t");
      case INT2, INT4 -> Integer.valueOf(text);
      case INT8, OID -> Long.valueOf(text);
      case FLOAT4, FLOAT8 -> Double.valueOf(text);
      case NUMERIC -> new BigDecimal(text);
      default -> text;
    };
  }
}
