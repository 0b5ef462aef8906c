package jtid.jmh;

import java.util.concurrent.TimeUnit;
import jtid.store.Memory;
import jtid.store.TidStore;
import jtid.store.VectorLookups;
import jtid.store.radix.RadixProvider;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** The radix store's two kernels for TIDs in order. Times are per TID. */
@SuppressWarnings("NullAway.Init") // JMH calls setUp first.
public class KernelBenchmark extends PatternBenchmark {
  @Param({"scalar", "vector"})
  public String kernel;

  private TidStore store;
  private Probes probes;

  @Setup
  public void setUp() {
    Workload workload = new Workload(pattern, scale);
    store = workload.build(new RadixProvider(), Memory.offHeap());
    if (kernel.equals("vector")) {
      String chosen = ((VectorLookups) store).useVectorKernel();
      if (!chosen.startsWith(kernel)) {
        throw new IllegalStateException("the store uses the " + chosen);
      }
    }
    probes = new Probes(workload, Probes.COUNT, false);
  }

  @TearDown
  public void checkAndClose() {
    probes.verify(store);
    store.close();
  }

  @Benchmark
  @OutputTimeUnit(TimeUnit.NANOSECONDS)
  @OperationsPerInvocation(Probes.COUNT)
  public long lookUpInOrder() {
    return probes.run(store);
  }
}
