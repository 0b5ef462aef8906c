package jtid.cli.bench.run;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The order in which contestants take their turns. */
public final class Rounds {
  private Rounds() {}

  /** Each round starts one place later, so that nobody is always first or always last. */
  public static <T> List<T> order(List<T> contestants, int round) {
    List<T> order = new ArrayList<>(contestants);
    Collections.rotate(order, -round);
    return order;
  }
}
