package jtid.cli.bench.patterns;

import jtid.cli.connect.Row;
import jtid.cli.connect.Session;

/** Dead TIDs, and the index TIDs to look up in them, which a connection can prepare. */
public interface TidSource {
  String name();

  /** Makes it the connection's workload, and returns {@code dead_tids} and {@code index_tids}. */
  Row prepare(Session session, double scale, boolean shuffled);
}
