package jtid.store.radix;

/** Writes runs of offsets with one copy, as far as heap pages reach. */
final class Consecutive {
  private static final int MAX_OFFSET = 1199;

  private static final char[] OFFSETS = new char[MAX_OFFSET + 1];

  static {
    for (char offset = 0; offset <= MAX_OFFSET; offset++) {
      OFFSETS[offset] = offset;
    }
  }

  private Consecutive() {}

  /** Writes {@code first} to {@code last}, which may be one less, and returns the end. */
  static int write(int first, int last, char[] offsets, int from) {
    int count = last - first + 1;
    if (last <= MAX_OFFSET) {
      System.arraycopy(OFFSETS, first, offsets, from, count);
    } else {
      for (int i = 0; i < count; i++) {
        offsets[from + i] = (char) (first + i);
      }
    }
    return from + count;
  }
}
