package jtid.cli.measure;

import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import jtid.cli.report.Units;

/** One figure from each round of a comparison, in the rounds' order. */
public record Samples(List<Double> values) {
  /** Runs are noisy when their range is more than this share of their median. */
  private static final double NOISY_RANGE = 0.3;

  private static final double NEGLIGIBLE_MS = 1;

  public static <T> Samples of(List<T> rounds, ToDoubleFunction<T> figure) {
    return new Samples(rounds.stream().map(figure::applyAsDouble).toList());
  }

  /** The median of the known values, or NaN. */
  public double median() {
    double[] sorted = known().sorted().toArray();
    return sorted.length == 0
        ? Double.NaN
        : (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** The lowest known value that this share of them don't exceed, or NaN. */
  public double percentile(double share) {
    double[] sorted = known().sorted().toArray();
    return sorted.length == 0
        ? Double.NaN
        : sorted[Math.max(0, (int) Math.ceil(share * sorted.length) - 1)];
  }

  public double min() {
    return known().min().orElse(Double.NaN);
  }

  public double max() {
    return known().max().orElse(Double.NaN);
  }

  /** The geometric mean of the known values, or NaN. */
  public double geometricMean() {
    return Math.exp(known().map(Math::log).average().orElse(Double.NaN));
  }

  public boolean isNoisy() {
    return max() - min() > Math.max(NOISY_RANGE * median(), NEGLIGIBLE_MS);
  }

  /** A warning that names the noisy contestants, if there are any. */
  public static Optional<String> noiseWarning(List<String> noisy) {
    return noisy.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "Noisy: the runs of %s spread over more than %s of their median. Repeat on a quiet machine, or with more runs."
                .formatted(
                    String.join(", ", noisy.stream().distinct().toList()),
                    Units.percent(NOISY_RANGE)));
  }

  private DoubleStream known() {
    return values.stream().mapToDouble(Double::doubleValue).filter(Double::isFinite);
  }
}
