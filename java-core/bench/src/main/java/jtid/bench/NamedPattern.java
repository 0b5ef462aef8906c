package jtid.bench;

import java.util.List;
import java.util.function.LongFunction;

/**
 * A pattern that can be made at any scale.
 *
 * @param fullBlocks the number of blocks at scale 1
 * @param withBlocks makes the pattern with a given number of blocks
 */
public record NamedPattern(String name, long fullBlocks, LongFunction<Pattern> withBlocks) {
  /** The patterns of {@code jtid bench} and of the microbenchmarks. */
  public static final List<NamedPattern> STANDARD =
      List.of(
          new NamedPattern("even", 1_000_000, n -> new RegularPattern(n, 10, 20, 1, 1)),
          new NamedPattern("runs", 1_000_000, n -> new RegularPattern(n, 100, 1, 1, 1)),
          new NamedPattern("islands", 1_000_000, n -> new RegularPattern(n, 20, 10, 1000, 10_000)),
          new NamedPattern("random-30", 500_000, n -> new RandomPattern(n, 226, 0.3, 1, 0)),
          new NamedPattern("random-5", 2_000_000, n -> new RandomPattern(n, 47, 0.05, 1, 0)),
          new NamedPattern("sparse", 2_000_000, n -> new RandomPattern(n, 47, 0.03, 0.02, 0)),
          new NamedPattern("big-pages", 100_000, n -> new RandomPattern(n, 1169, 0.1, 1, 0)),
          new NamedPattern("wide-offsets", 2_000, n -> new RandomPattern(n, 65_535, 0.01, 1, 0)));

  /** Returns the standard pattern of this name. */
  public static NamedPattern standard(String name) {
    return STANDARD.stream()
        .filter(pattern -> pattern.name.equals(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("unknown pattern " + name));
  }

  /** Returns the pattern with {@code scale} times its full number of blocks, and at least one. */
  public Pattern at(double scale) {
    if (!(scale > 0)) {
      throw new IllegalArgumentException("the scale must be above 0");
    }
    return withBlocks.apply(Math.max(1, Math.round((double) fullBlocks * scale)));
  }
}
