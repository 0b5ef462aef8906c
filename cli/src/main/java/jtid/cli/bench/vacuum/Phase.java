package jtid.cli.bench.vacuum;

/** The phases of a vacuum. */
public enum Phase {
  SCAN("heap_scan_ms"),
  INDEXES("index_vacuum_ms"),
  HEAP("heap_vacuum_ms"),
  FINISH("finish_ms");

  /** Its column in {@code jtid.last_vacuum}. */
  public final String column;

  Phase(String column) {
    this.column = column;
  }

  /** The phase that {@code pg_stat_progress_vacuum} shows by this name. */
  static Phase shownAs(String phase) {
    return switch (phase) {
      case "initializing", "scanning heap" -> SCAN;
      case "vacuuming indexes" -> INDEXES;
      case "vacuuming heap" -> HEAP;
      default -> FINISH;
    };
  }
}
