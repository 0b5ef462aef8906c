package jtid.cli.bench.patterns;

import java.util.List;
import jtid.bench.NamedPattern;
import jtid.bench.RandomPattern;
import jtid.bench.RegularPattern;
import jtid.cli.connect.Row;
import jtid.cli.connect.Session;

/** A pattern whose TIDs the server generates. */
public record TidPattern(NamedPattern pattern) implements TidSource {
  public static final List<TidPattern> STANDARD =
      NamedPattern.STANDARD.stream().map(TidPattern::new).toList();

  @Override
  public String name() {
    return pattern.name();
  }

  @Override
  public Row prepare(Session session, double scale, boolean shuffled) {
    return switch (pattern.at(scale)) {
      case RegularPattern p ->
          session.row(
              "SELECT * FROM jtid.prepare(?, ?, ?, ?, ?, ?)",
              p.blocks(),
              p.deadPerBlock(),
              p.spacing(),
              p.dirtyBlocks(),
              p.period(),
              shuffled);
      case RandomPattern p ->
          session.row(
              "SELECT * FROM jtid.prepare_random(?, ?, ?, ?, ?, ?)",
              p.blocks(),
              p.tuplesPerBlock(),
              p.deadFraction(),
              p.dirtyFraction(),
              shuffled,
              p.seed());
      default -> throw new IllegalStateException("no SQL function prepares " + name());
    };
  }
}
