package jtid.cli.bench.tables;

import java.util.List;
import java.util.Optional;

/**
 * How to make tables with dead rows. Consecutive workloads with equal recipes share one build, and
 * those with equal loads share that part.
 *
 * @param estimatedBytes the expected size of tables and indexes, or 0 if unknown
 * @param load statements that make the tables
 * @param churn statements that leave the dead rows
 * @param setup a user's script, in place of the statements
 */
public record TableRecipe(
    long estimatedBytes,
    boolean logged,
    List<String> load,
    List<String> churn,
    Optional<SetupFile> setup) {
  static TableRecipe of(SetupFile setup) {
    return new TableRecipe(0, true, List.of(), List.of(), Optional.of(setup));
  }

  /** The tables, their copy, a shared load or the index build's sort, and WAL. */
  public long diskNeeded() {
    return estimatedBytes * (logged ? 5 : 3);
  }
}
