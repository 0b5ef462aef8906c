package jtid.cli.bench.patterns;

import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jtid.bench.NamedPattern;
import jtid.bench.RandomPattern;
import jtid.cli.connect.Row;
import jtid.cli.connect.Session;
import jtid.cli.console.Failure;

/** A point of the density sweep: blocks of so many tuples, each dead with this chance. */
public record DensityPoint(int tuples, BigDecimal percent) implements TidSource {
  /** Every point has this many TIDs at scale 1. */
  private static final long FULL_TIDS = 100_000_000;

  private static final int MAX_TUPLES = 65_535;
  private static final Pattern NAME =
      Pattern.compile("density-(\\d{1,9})-(\\d{1,9}(\\.\\d{1,9})?)");

  public static final Comparator<DensityPoint> ORDER =
      Comparator.comparingInt(DensityPoint::tuples).thenComparing(DensityPoint::percent);

  public static final List<DensityPoint> SWEEP =
      Stream.of(20, 47, 128, 226, 291)
          .flatMap(
              tuples ->
                  Stream.of("0.01", "0.1", "1", "3", "10", "50", "90", "97", "99", "99.9", "99.99")
                      .map(percent -> new DensityPoint(tuples, new BigDecimal(percent))))
          .toList();

  public DensityPoint {
    percent = percent.stripTrailingZeros();
  }

  /** Reads a name such as {@code density-47-0.5}, which need not be a point of the sweep. */
  public static Optional<DensityPoint> named(String name) {
    Matcher parts = NAME.matcher(name);
    if (!parts.matches()) {
      return Optional.empty();
    }
    var point = new DensityPoint(Integer.parseInt(parts.group(1)), new BigDecimal(parts.group(2)));
    if (point.tuples < 1 || point.tuples > MAX_TUPLES || point.percent.doubleValue() > 100) {
      throw new Failure(name + " must have 1 to 65535 tuples a block, and 0 to 100 percent dead");
    }
    return Optional.of(point);
  }

  @Override
  public String name() {
    return "density-" + tuples + "-" + percent.toPlainString();
  }

  @Override
  public Row prepare(Session session, double scale, boolean shuffled) {
    double share = percent.movePointLeft(2).doubleValue();
    NamedPattern pattern =
        new NamedPattern(
            name(), FULL_TIDS / tuples, n -> new RandomPattern(n, tuples, share, 1, 0));
    return new TidPattern(pattern).prepare(session, scale, shuffled);
  }

  /** The sweep's points share a connection, so each needs only enough to compare the results. */
  @Override
  public Row prepareSample(Session session, double scale, boolean shuffled) {
    return prepare(session, Math.min(scale, 0.001), shuffled);
  }
}
