package jtid.rivals;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * How {@link SvtmStore} encodes one block: a 16-bit header, and for most kinds a body.
 *
 * <pre>
 * header           kind (2 bits) | the only offset, or the body's place in its chunk (14 bits)
 * plain body       u8 length | bitmap, whose bit n stands for offset n + 1
 * sparse body      u8 length | u8 map's length | map of the bitmap's nonzero bytes | those bytes
 * inverted body    the sparse body of the bitmap's complement
 * </pre>
 */
final class SvtmPages {
  private static final int MAX_BITMAP_BYTES = 0xFF;
  static final int MAX_OFFSET = MAX_BITMAP_BYTES * Byte.SIZE;
  static final int MAX_BODY_BYTES = 1 + MAX_BITMAP_BYTES;

  private static final int PLAIN = 0;
  private static final int INVERTED = 1;
  private static final int SPARSE = 2;
  private static final int SINGLE = 3;
  private static final int PLACE_BITS = 14;
  private static final int PLACE_MASK = (1 << PLACE_BITS) - 1;

  private final byte[] bitmap = new byte[MAX_BITMAP_BYTES];

  /** The bodies of the chunk that is being built. */
  final byte[] bodies;

  int bodyBytes;

  SvtmPages(int blocksPerChunk) {
    bodies = new byte[blocksPerChunk * MAX_BODY_BYTES];
  }

  /** Adds a block's body, and returns its header. */
  char encode(char[] offsets, int from, int to) {
    if (to - from == 1) {
      return (char) (SINGLE << PLACE_BITS | offsets[from]);
    }
    int length = Bitmaps.units(offsets[to - 1] - 1, 1);
    Arrays.fill(bitmap, 0, length, (byte) 0);
    for (int i = from; i < to; i++) {
      int bit = offsets[i] - 1;
      bitmap[bit >>> 3] |= (byte) (1 << (bit & 7));
    }
    int empty = 0;
    int full = 0;
    for (int i = 0; i < length; i++) {
      empty += bitmap[i] == 0 ? 1 : 0;
      full += bitmap[i] == -1 ? 1 : 0;
    }
    int place = bodyBytes;
    bodies[bodyBytes++] = (byte) length;
    // Leaving bytes out pays only where more than five in eight are alike.
    int kind = 8 * full > 5 * length ? INVERTED : 8 * empty > 5 * length ? SPARSE : PLAIN;
    if (kind == PLAIN) {
      System.arraycopy(bitmap, 0, bodies, bodyBytes, length);
      bodyBytes += length;
    } else {
      addSparse(length, flip(kind));
    }
    return (char) (kind << PLACE_BITS | place);
  }

  private static int flip(int kind) {
    return kind == INVERTED ? 0xFF : 0;
  }

  private void addSparse(int length, int flip) {
    int mapBytes = Bitmaps.units(length - 1, 1);
    bodies[bodyBytes++] = (byte) mapBytes;
    int map = bodyBytes;
    bodyBytes += mapBytes;
    Arrays.fill(bodies, map, bodyBytes, (byte) 0);
    for (int i = 0; i < length; i++) {
      if (bitmap[i] != (byte) flip) {
        bodies[map + (i >>> 3)] |= (byte) (1 << (i & 7));
        bodies[bodyBytes++] = (byte) (bitmap[i] ^ flip);
      }
    }
  }

  /** Returns 1 if the block has the offset, else 0. Takes where its chunk's bodies start. */
  static int test(MemorySegment memory, long bodies, int header, int offset) {
    int kind = header >>> PLACE_BITS;
    if (kind == SINGLE) {
      return offset == (header & PLACE_MASK) ? 1 : 0;
    }
    long body = bodies + (header & PLACE_MASK);
    int index = (offset - 1) >>> 3;
    if (index >= byteAt(memory, body)) {
      return 0;
    }
    return bitmapByte(memory, body, kind, index) >>> ((offset - 1) & 7) & 1;
  }

  /** Copies out the block's offsets, and returns their number. */
  static int read(MemorySegment memory, long bodies, int header, char[] offsets, int from) {
    int kind = header >>> PLACE_BITS;
    if (kind == SINGLE) {
      offsets[from] = (char) (header & PLACE_MASK);
      return 1;
    }
    long body = bodies + (header & PLACE_MASK);
    int to = from;
    for (int index = 0, length = byteAt(memory, body); index < length; index++) {
      to =
          Bitmaps.expand(bitmapByte(memory, body, kind, index), index * Byte.SIZE + 1, offsets, to);
    }
    return to - from;
  }

  private static int bitmapByte(MemorySegment memory, long body, int kind, int index) {
    if (kind == PLAIN) {
      return byteAt(memory, body + 1 + index);
    }
    long map = body + 2;
    int mapByte = byteAt(memory, map + (index >>> 3));
    if ((mapByte >>> (index & 7) & 1) == 0) {
      return flip(kind);
    }
    int rank = Integer.bitCount(mapByte & ~(-1 << (index & 7)));
    for (int i = 0; i < index >>> 3; i++) {
      rank += Integer.bitCount(byteAt(memory, map + i));
    }
    return byteAt(memory, map + byteAt(memory, body + 1) + rank) ^ flip(kind);
  }

  private static int byteAt(MemorySegment memory, long position) {
    return memory.get(JAVA_BYTE, position) & 0xFF;
  }
}
