package jtid.store.radix;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** A vector that the JIT can't keep in a register makes the kernel slower than the scalar one. */
class VectorAllocationTest {
  /** A busy JIT compiles some methods without a profile; these options make it do so always. */
  @Test
  void theStepsAllocateNothingEvenWithoutAProfile() throws IOException {
    assumeTrue(VectorKernel.suitsProcessor());
    Process java =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:-UseTypeProfile",
                "-Xbatch",
                "--add-modules=jdk.incubator.vector",
                "--class-path=" + System.getProperty("java.class.path"),
                VectorAllocationTest.class.getName())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    assertEquals("0 bytes a call", new String(java.getInputStream().readAllBytes(), UTF_8));
  }

  static void main() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Stride stride = new VectorStride();
    stride.begin(Stride.CAPACITY);
    takeSteps(stride, 20_000);
    long before = threads.getCurrentThreadAllocatedBytes();
    takeSteps(stride, 20_000);
    IO.print((threads.getCurrentThreadAllocatedBytes() - before) / 20_000 + " bytes a call");
  }

  private static void takeSteps(Stride stride, int calls) {
    long[] found = new long[Stride.WORDS];
    for (int call = 0; call < calls; call++) {
      stride.findContainers(Layout.BITMAP);
      stride.findBounds();
      stride.findBuckets();
      stride.testBits(1, 0, 7, found);
      stride.testBytes(stride.keys, 0xFF, found);
      stride.testFullLeaves(found);
      found[0] = VectorKernel.runEnds(stride.tids, 0);
    }
  }
}
