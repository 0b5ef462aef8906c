package jtid.store.radix;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Bounds-checked reads of a sealed store's bytes. Wherever a buffer can span them, they go through
 * one: a segment's own accessors are as fast in the end, but a new JVM must first generate classes
 * for them, and compiles them slowly.
 *
 * <p>The two ways are a branch, not subclasses. The JIT sometimes has no type profile for a call,
 * and a read that it then fails to inline halves the speed of a lookup loop.
 */
final class Image {
  final long bytes;
  private final MemorySegment segment;
  private final @Nullable ByteBuffer buffer;

  Image(MemorySegment segment) {
    this.segment = segment;
    bytes = segment.byteSize();
    boolean fitsBuffer = segment.isNative() && bytes <= Integer.MAX_VALUE - Long.BYTES;
    buffer = fitsBuffer ? segment.asByteBuffer().order(ByteOrder.LITTLE_ENDIAN) : null;
  }

  /** Reads eight bytes, at any alignment. */
  long word(long at) {
    return buffer != null ? buffer.getLong((int) at) : Large.word(segment, at);
  }

  /**
   * Reads the word at the {@link Layout#address} of each place. A loop that does nothing else with
   * what it loads has the most cache misses under way at once.
   */
  void gather(long[] places, int length, long[] words) {
    for (int i = 0; i < length; i++) {
      words[i] = word(Layout.address(places[i]));
    }
  }

  /** As {@link #gather}, and also reads the word after each. */
  void gatherPairs(long[] places, int length, long[] firsts, long[] seconds) {
    for (int i = 0; i < length; i++) {
      long at = Layout.address(places[i]);
      firsts[i] = word(at);
      seconds[i] = word(at + Long.BYTES);
    }
  }

  /** A class of its own, so that its layout is made only when it is needed. */
  private static final class Large {
    private static final ValueLayout.OfLong WORD =
        ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    static long word(MemorySegment segment, long at) {
      return segment.get(WORD, at);
    }
  }
}
