package jtid.store.radix;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import jtid.store.Appender;

/** Gathers small additions to the image on the heap, and copies them some kilobytes at once. */
final class Staging {
  private static final int USUAL_BYTES = 8192;

  private final Appender target;
  private ByteBuffer buffer = newBuffer(USUAL_BYTES);
  private int used;

  /** Whether a server may move what is flushed to a file, from which Java must not read it. */
  boolean settles = true;

  Staging(Appender target) {
    this.target = target;
  }

  /** Returns the address that the next addition will have. */
  long size() {
    return target.size() + used;
  }

  /**
   * Adds {@code bytes} bytes, and returns where in {@link #buffer} the caller must write them. The
   * eight bytes after them may be overwritten.
   */
  int extend(int bytes) {
    if (used + bytes + Long.BYTES > USUAL_BYTES) {
      makeRoom(bytes + Long.BYTES);
    }
    used += bytes;
    return used - bytes;
  }

  /** Valid until the next {@link #extend}. */
  ByteBuffer buffer() {
    return buffer;
  }

  void add(long word) {
    int at = extend(Long.BYTES);
    buffer.putLong(at, word);
  }

  void add(long[] words, int count) {
    int bytes = count * Long.BYTES;
    int at = extend(bytes);
    buffer.slice(at, bytes).order(buffer.order()).asLongBuffer().put(words, 0, count);
  }

  private void makeRoom(int bytes) {
    flush();
    if (bytes > buffer.capacity()) {
      buffer = newBuffer(2 * bytes);
    }
  }

  /** Settles each piece before the next is added, so that a region that spills stays small. */
  void flush() {
    for (int at = 0; at < used; at += USUAL_BYTES) {
      int bytes = Math.min(used - at, USUAL_BYTES);
      long address = target.extend(bytes);
      MemorySegment.copy(MemorySegment.ofBuffer(buffer), at, target.segment(), address, bytes);
      if (settles) {
        target.settle();
      }
    }
    used = 0;
  }

  private static ByteBuffer newBuffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
