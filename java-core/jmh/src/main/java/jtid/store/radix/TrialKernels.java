package jtid.store.radix;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.ULE;
import static jdk.incubator.vector.VectorOperators.XOR;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorSpecies;
import jtid.store.IndexBulkDeleteCallback;
import jtid.store.Tids;
import org.jspecify.annotations.NullMarked;

/**
 * Two in-order kernels for measuring only, in this package because they read the store's layout.
 * Both find a stretch of one block, and judge it against a run or against the container unpacked
 * into a 512-bit bitmap. The vector one takes eight TIDs at a time, and is slow without 512-bit
 * vectors.
 */
@NullMarked
public final class TrialKernels {
  private static final int LANES = 8;

  private TrialKernels() {}

  /** Returns the scalar kernel over a sealed store's bytes. */
  public static IndexBulkDeleteCallback scalar(MemorySegment image) {
    return new Scalar(image);
  }

  /** Returns the vector kernel over a sealed store's bytes. */
  public static IndexBulkDeleteCallback vector(MemorySegment image) {
    return new Vectorized(image);
  }

  private static class Scalar implements IndexBulkDeleteCallback {
    final long[] words = new long[LANES];
    private final Image image;
    private final Tree tree;

    Scalar(MemorySegment bytes) {
      tree = new Tree(bytes);
      image = tree.image;
    }

    @Override
    public final int markDead(long[] tids, int count, byte[] results) {
      int dead = 0;
      int from = 0;
      while (from < count) {
        int to = endOfBlock(tids, tids[from], from + 1, count);
        dead += inContainer(tree.container(tids[from] >>> 16), tids, from, to, results);
        from = to;
      }
      return dead;
    }

    private int inContainer(long container, long[] tids, int from, int to, byte[] results) {
      if (!Layout.exists(container)) {
        Arrays.fill(results, from, to, (byte) 0);
        return 0;
      }
      int kind = Layout.kind(container);
      long at = Layout.containerAddress(container);
      int bytes = Layout.containerBytes(container);
      if (kind == Layout.RUN) {
        return inRun(byteAt(at), byteAt(at + 1), tids, from, to, results);
      }
      if (kind == Layout.BITMAP && bytes <= LANES * Long.BYTES) {
        for (int i = 0; i < bytes; i += Long.BYTES) {
          words[i / Long.BYTES] = image.word(at + i);
        }
        return inWords(bytes * Byte.SIZE, tids, from, to, results);
      }
      if (kind == Layout.ARRAY) {
        Arrays.fill(words, 0);
        for (int i = 0; i < bytes; i++) {
          int offset = byteAt(at + i);
          words[offset / Long.SIZE] |= 1L << offset;
        }
        return inWords(LANES * Long.SIZE, tids, from, to, results);
      }
      int dead = 0;
      for (int i = from; i < to; i++) {
        results[i] = (byte) Containers.test(image, container, Tids.offset(tids[i]));
        dead += results[i];
      }
      return dead;
    }

    private int byteAt(long address) {
      return (int) image.word(address) & 0xFF;
    }

    int endOfBlock(long[] tids, long first, int next, int count) {
      while (next < count && (tids[next] ^ first) >>> 16 == 0) {
        next++;
      }
      return next;
    }

    /** Tests against the first {@code bits} bits of {@link #words}. */
    int inWords(int bits, long[] tids, int from, int to, byte[] results) {
      int dead = 0;
      for (int i = from; i < to; i++) {
        int offset = Tids.offset(tids[i]);
        long word = words[(offset >>> 6) & (LANES - 1)];
        int result = (int) (word >>> offset) & ((offset - bits) >>> 31);
        results[i] = (byte) result;
        dead += result;
      }
      return dead;
    }

    int inRun(int first, int last, long[] tids, int from, int to, byte[] results) {
      int dead = 0;
      for (int i = from; i < to; i++) {
        int offset = Tids.offset(tids[i]);
        int result = ~((offset - first) | (last - offset)) >>> 31;
        results[i] = (byte) result;
        dead += result;
      }
      return dead;
    }
  }

  /** Each loop leaves the last few TIDs to its scalar twin. */
  private static final class Vectorized extends Scalar {
    private static final VectorSpecies<Long> EIGHT = LongVector.SPECIES_512;
    private static final VarHandle EIGHT_VERDICTS =
        MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);

    Vectorized(MemorySegment image) {
      super(image);
    }

    @Override
    int endOfBlock(long[] tids, long first, int next, int count) {
      for (; next + LANES <= count; next += LANES) {
        LongVector differences = LongVector.fromArray(EIGHT, tids, next).lanewise(XOR, first);
        long sameBlock = differences.compare(ULE, Tids.MAX_OFFSET).toLong();
        if (sameBlock != 0xFF) {
          return next + Long.numberOfTrailingZeros(~sameBlock);
        }
      }
      return super.endOfBlock(tids, first, next, count);
    }

    @Override
    int inWords(int bits, long[] tids, int from, int to, byte[] results) {
      LongVector container = LongVector.fromArray(EIGHT, words, 0);
      int dead = 0;
      int i = from;
      for (; i + LANES <= to; i += LANES) {
        LongVector offsets = offsets(tids, i);
        LongVector chosen = offsets.lanewise(LSHR, 6).and(LANES - 1).selectFrom(container);
        long set = chosen.lanewise(LSHR, offsets).and(1).eq(1).toLong();
        dead += store(set & offsets.lt(bits).toLong(), results, i);
      }
      return dead + super.inWords(bits, tids, i, to, results);
    }

    @Override
    int inRun(int first, int last, long[] tids, int from, int to, byte[] results) {
      int dead = 0;
      int i = from;
      for (; i + LANES <= to; i += LANES) {
        dead += store(offsets(tids, i).sub(first).compare(ULE, last - first).toLong(), results, i);
      }
      return dead + super.inRun(first, last, tids, i, to, results);
    }

    private static LongVector offsets(long[] tids, int from) {
      return LongVector.fromArray(EIGHT, tids, from).and(Tids.MAX_OFFSET);
    }

    /** Spreads eight bits over eight results, and counts them. */
    private static int store(long hits, byte[] results, int at) {
      EIGHT_VERDICTS.set(results, at, Long.expand(hits, 0x0101010101010101L));
      return Long.bitCount(hits);
    }
  }
}
