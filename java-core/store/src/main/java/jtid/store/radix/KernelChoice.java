package jtid.store.radix;

/** The fastest kernels that this JVM can run, and in words which they are. */
record KernelChoice(ScalarKernel inOrder, ScatteredKernel scattered, String explanation) {
  static KernelChoice fastest(Contents contents) {
    try {
      return VectorKernel.suitsProcessor()
          ? new KernelChoice(
              new VectorKernel(new RunReader(contents)),
              new ScatteredKernel(contents, new VectorStride(), new VectorStride()),
              "vector kernel")
          : scalar(contents, "the processor has no 256-bit vectors");
    } catch (LinkageError e) {
      return scalar(contents, "the module jdk.incubator.vector is not loaded");
    }
  }

  private static KernelChoice scalar(Contents contents, String reason) {
    return new KernelChoice(
        new ScalarKernel(new RunReader(contents)),
        new ScatteredKernel(contents, new Stride(), new Stride()),
        "scalar kernel, as " + reason);
  }
}
