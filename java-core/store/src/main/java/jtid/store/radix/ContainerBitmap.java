package jtid.store.radix;

/** Unpacks a container of any kind into the words of a bitmap. */
final class ContainerBitmap {
  private ContainerBitmap() {}

  /** Writes exactly {@code words} words, leaving out the offsets beyond them. */
  static void write(Image image, long container, long[] bits, int from, int words) {
    int kind = Layout.kind(container);
    long at = Layout.containerAddress(container);
    int bytes = Layout.containerBytes(container);
    if (!Layout.exists(container)) {
      writeRun(1, 0, bits, from, words);
    } else if (kind == Layout.BITMAP) {
      copy(image, at, bytes, bits, from, words);
    } else if (kind == Layout.RUN || kind == Layout.WIDE_RUN) {
      long head = image.word(at);
      writeRun(
          Containers.runFirst(head, bytes), Containers.runLast(head, bytes), bits, from, words);
    } else {
      writeRun(1, 0, bits, from, words);
      addArray(image, at, bytes, kind == Layout.ARRAY ? 1 : Character.BYTES, bits, from, words);
    }
  }

  private static void copy(Image image, long at, int bytes, long[] bits, int from, int words) {
    for (int word = 0; word < words; word++) {
      int start = Math.min(word * Long.BYTES, bytes);
      bits[from + word] = image.word(at + start) & below(Byte.SIZE * (bytes - start));
    }
  }

  private static void writeRun(int first, int last, long[] bits, int from, int words) {
    for (int word = 0; word < words; word++) {
      int base = word * Long.SIZE;
      bits[from + word] = below(last + 1 - base) & ~below(first - base);
    }
  }

  private static void addArray(
      Image image, long at, int bytes, int width, long[] bits, int from, int words) {
    for (int i = 0; i < bytes; i += width) {
      int offset = (int) image.word(at + i) & ~(-1 << (Byte.SIZE * width));
      if (offset < words * Long.SIZE) {
        bits[from + offset / Long.SIZE] |= 1L << offset;
      }
    }
  }

  /** Returns a word with its lowest {@code count} bits set; the count may be out of range. */
  private static long below(int count) {
    return (~(-1L << count) | ((Long.SIZE - 1 - count) >> 31)) & ~(count >> 31);
  }
}
