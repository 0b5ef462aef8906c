package jtid.store;

/** A store whose lookups can use the Vector API, which is faster once warm but slow to start. */
public interface VectorLookups {
  /**
   * Switches to the vector kernel where that is possible: it needs the module {@code
   * jdk.incubator.vector} and a processor with vectors of 256 bits or more. Only a great many
   * lookups in one JVM repay its start. The results stay the same.
   *
   * @return which kernel the store now uses, and why if it is the scalar one
   */
  String useVectorKernel();

  /** Returns how many TIDs the vector kernel has answered. */
  long vectorLookups();
}
