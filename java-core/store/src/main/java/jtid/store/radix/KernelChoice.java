package jtid.store.radix;

/** The fastest kernel that this JVM can run, and in words which it is. */
record KernelChoice(ScalarKernel kernel, String explanation) {
  static KernelChoice fastest() {
    try {
      return VectorKernel.suitsProcessor()
          ? new KernelChoice(new VectorKernel(), "vector kernel")
          : scalar("the processor has no 512-bit vectors");
    } catch (LinkageError e) {
      return scalar("the module jdk.incubator.vector is not loaded");
    }
  }

  private static KernelChoice scalar(String reason) {
    return new KernelChoice(new ScalarKernel(), "scalar kernel, as " + reason);
  }
}
