package jtid.bridge;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.SplittableRandom;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import jtid.store.Region;
import jtid.store.Tids;

/**
 * The training run for the ahead-of-time cache. It makes a vacuum's calls, on every kind of
 * container and list, so that the cache holds their classes and profiles. Each JVM loads all that
 * this run has loaded, so it does without streams and regular expressions.
 */
final class AotTraining {
  private static final int BATCH = 400;
  private static final int BLOCKS = 40_000;
  private static final int REGION_BYTES = 16 << 20;

  private final Arena arena = Arena.global();
  private final MemorySegment chunk = arena.allocate(1 << 20, Long.BYTES);
  private final MemorySegment tids = arena.allocate(JAVA_LONG, BATCH);
  private final MemorySegment results = arena.allocate(BATCH);
  private final SplittableRandom random = new SplittableRandom(1);

  private AotTraining() {}

  public static void main(String[] args) throws ClassNotFoundException, IOException {
    Bridge.javaVersion();
    loadCoreClasses();
    AotTraining training = new AotTraining();
    for (int round = 0; round < 2; round++) {
      training.run(new HostedPattern(BLOCKS, 47, 0.05, 1.0, round), 47);
      training.run(new HostedPattern(BLOCKS, 226, 0.3, 1.0, round), 226);
      training.run(new HostedPattern(BLOCKS, 226, 0.01, 0.5, round), 226);
      training.run(new HostedPattern(BLOCKS, 226, 0.04, 1.0, round), 226);
      training.run(new HostedPattern(BLOCKS, 47, 0.99, 1.0, round), 47);
      training.run(new HostedPattern(BLOCKS, 120, 0.999, 0.9, round), 120);
      training.run(new HostedPattern(BLOCKS, 10, 20, 1, 1), 200);
      training.run(new HostedPattern(BLOCKS, 60, 1, 9, 10), 60);
      training.run(new HostedPattern(BLOCKS, 185, 1, 300, 10_000), 185);
      training.run(new HostedPattern(BLOCKS, 291, 1, 3000, 10_000), 291);
      training.run(new HostedPattern(BLOCKS, 600, 0.005, 0.01, round), 600);
    }
  }

  /**
   * Puts the classes that the run doesn't reach into the cache too. The JVM would otherwise load
   * them from the jar when they are needed, and by then that may be another build's.
   */
  private static void loadCoreClasses() throws ClassNotFoundException, IOException {
    try (ZipFile jar = new ZipFile(System.getProperty("java.class.path"))) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        String name = entry.getName();
        if (name.startsWith("jtid/") && name.endsWith(".class") && !isLoadedLater(name)) {
          String className = name.substring(0, name.lastIndexOf('.')).replace('/', '.');
          Class.forName(className, false, AotTraining.class.getClassLoader());
        }
      }
    }
  }

  /**
   * Only other stores than radix use these, and the shim checks the jar again before it looks for
   * those. The vector kernel can't be cached, and a class that refers to it would make every JVM
   * open the jar.
   */
  private static boolean isLoadedLater(String name) {
    return name.startsWith("jtid/rivals/")
        || name.contains("/radix/Vector")
        || name.contains("/KernelChoice")
        || name.contains("/package-info");
  }

  private void run(HostedPattern pattern, int tuplesPerBlock) {
    HostedStore store = new HostedStore(tids.address(), results.address(), BATCH);
    store.begin(Catalog.provider("radix").newBuilder(FixedRegion::new));
    for (int length; (length = pattern.nextDead(chunk.address())) >= 0; ) {
      store.load(chunk.address(), length);
      if (length > 0) {
        store.warmUp();
      }
    }
    store.seal();
    long[] batch = new long[BATCH];
    for (int round = 0; round < 4000; round++) {
      int first = random.nextInt(BLOCKS * tuplesPerBlock);
      for (int i = 0; i < BATCH; i++) {
        int tuple =
            switch (round % 3) {
              case 0 -> first + i;
              case 1 -> first + i * 1000;
              default -> random.nextInt(BLOCKS * tuplesPerBlock);
            };
        batch[i] = Tids.of(tuple / tuplesPerBlock, tuple % tuplesPerBlock + 1);
      }
      MemorySegment.copy(batch, 0, tids, JAVA_LONG, 0, BATCH);
      store.lookup(1 + random.nextInt(BATCH));
    }
    store.rewind();
    while (store.next(chunk.address()) > 0) {
      store.contains(batch[0]);
    }
    store.close();
  }

  /** Stands in for HostedRegion, and returns the same class of segment so that profiles match. */
  private final class FixedRegion implements Region {
    private final long address = arena.allocate(REGION_BYTES, 64).address();

    @Override
    public MemorySegment resize(long bytes) {
      return Bridge.view(address, REGION_BYTES).asSlice(0, bytes);
    }

    @Override
    public void close() {}
  }
}
