package jtid.store;

/** A source of off-heap memory. A server supplies its own, which can spill and use huge pages. */
@FunctionalInterface
public interface Memory {
  /** Returns a new region of size 0. A store should need a handful of these, not thousands. */
  Region newRegion();

  /** Returns memory from the C heap, for use outside a server. */
  static Memory offHeap() {
    return ArenaRegion::new;
  }
}
