package jtid.bridge;

import jtid.store.Memory;
import jtid.store.TidStore;
import jtid.store.TidStoreBuilder;
import jtid.store.Tids;
import org.jspecify.annotations.Nullable;

/**
 * Gets the radix store's lookups compiled during the heap scan, so that index vacuuming doesn't
 * begin in the interpreter. It builds a small store from the table's first dead TIDs, and looks up
 * small batches in it. Those suffice: the number of calls triggers the JIT, and the profile comes
 * from the ahead-of-time cache. This happens once in a JVM's life.
 */
final class JitWarmup {
  private static final int STEPS = 8;

  /** The first steps run in the interpreter, and need only trigger the JIT's first tier. */
  private static final int SLOW_STEPS = 2;

  private static final int ROUNDS_PER_SLOW_STEP = 8;
  private static final int ROUNDS_PER_STEP = 1024;

  /** Each of the JIT's tiers must finish compiling before more calls can trigger the next. */
  private static final long PAUSE_NANOS = 8_000_000;

  private static final int BATCH = 8;

  /** Enough that the small store is laid out as the real one will be, and so runs the same code. */
  private static final int SAMPLE_BLOCKS = 2048;

  private static @Nullable JitWarmup instance;

  private final long[] scattered = new long[BATCH];
  private final long[] inOrder = new long[BATCH];
  private final byte[] results = new byte[BATCH];
  private final TidStoreBuilder builder = Catalog.provider("radix").newBuilder(Memory.offHeap());
  private final int firstBlock;

  /** The first block of the last chunk. */
  private int lastBlock;

  private @Nullable TidStore store;
  private int steps;
  private long nextStep = System.nanoTime() + PAUSE_NANOS;

  private JitWarmup(Records loaded) {
    firstBlock = lastBlock = loaded.firstBlock();
    loaded.feed(builder);
  }

  /** Adds a chunk to the small store, if that is being built. */
  static void notice(Records loaded) {
    if (instance != null && instance.store == null) {
      int block = loaded.firstBlock();
      if (block > instance.lastBlock && block - instance.firstBlock < SAMPLE_BLOCKS) {
        instance.lastBlock = block;
        loaded.feed(instance.builder);
      }
    }
  }

  /** Takes the next step if it is due. Returns false once there are no more. */
  static boolean proceed(Records loaded) {
    if (instance == null) {
      instance = new JitWarmup(loaded);
    }
    if (instance.steps < STEPS && System.nanoTime() - instance.nextStep >= 0) {
      instance.step();
    }
    return instance.steps < STEPS;
  }

  private void step() {
    if (store == null) {
      store = builder.seal();
      for (int i = 0; i < BATCH; i++) {
        scattered[i] = Tids.of(i % 2 == 0 ? firstBlock : lastBlock, i + 1);
        inOrder[i] = Tids.of(firstBlock, i + 1);
      }
    }
    int rounds = steps < SLOW_STEPS ? ROUNDS_PER_SLOW_STEP : ROUNDS_PER_STEP;
    for (int round = 0; round < rounds; round++) {
      store.markDead(scattered, BATCH, results);
      store.markDead(inOrder, BATCH, results);
    }
    steps++;
    nextStep = System.nanoTime() + PAUSE_NANOS;
  }
}
