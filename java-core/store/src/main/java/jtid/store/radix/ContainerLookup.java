package jtid.store.radix;

import jtid.store.Tids;

/**
 * Looks up scattered TIDs in the containers. It works out all their addresses first and reads them
 * afterwards: that loop is short and its turns are independent, so their cache misses overlap.
 *
 * <p>The loops assume that every container is of the store's commonest kind, and so neither branch
 * nor call. They mark the places of other containers, whose TIDs are looked up again at the end. A
 * TID without a container gets the place 0, where the image holds zeroes.
 */
final class ContainerLookup extends ScatteredLookup {
  /** Moves the three bits that tell kinds apart to the top, where an image ignores them. */
  private static final int KIND_TO_TOP = 61;

  private final Contents contents;
  private final int commonestKind;
  private final Tree tree;
  private final Image image;

  /** For each TID in turn: a node on the way down, then its container or its bit. */
  private final long[] places = new long[STRIDE];

  /** The first and the last eight bytes of each array container. */
  private final long[] heads = new long[STRIDE];

  private final long[] tails = new long[STRIDE];

  ContainerLookup(Contents contents) {
    this.contents = contents;
    tree = contents.leaves;
    image = contents.image;
    commonestKind = Layout.kind(tree.word(tree.emptyNode));
  }

  /** Asks the root's masks. */
  @Override
  long mayHold(long[] tids, int from, int length) {
    int shift = 16 + tree.depth * Layout.LEVEL_BITS;
    long bits = 0;
    for (int i = from; i < from + length; i++) {
      long child = tids[i] >>> shift;
      long mask = tree.mask(tree.rootNodeOf((int) (child >>> Layout.LEVEL_BITS)));
      bits = bits + bits + (mask >>> child & 1);
    }
    return bits;
  }

  @Override
  int lookUp(long[] tids, int length, byte[] results) {
    tree.findAll(tids, 16, length, places);
    int kind = commonestKind;
    if (kind == Layout.BITMAP) {
      long marks = findBits(tids, length);
      int dead = readBits(length, results);
      long odd = -1L << KIND_TO_TOP;
      return (marks & odd) == 0 ? dead : dead + correct(odd, tids, length, results);
    }
    long marks = findContainers(kind, tids, length);
    int dead;
    if (kind == Layout.ARRAY) {
      readArrays(length);
      dead = testArrays(tids, length, results);
    } else if (kind == Layout.RUN) {
      dead = testRuns(tids, length, results);
    } else {
      return testAnyContainers(kind, tids, length, results);
    }
    return Layout.kind(marks) == 0 ? dead : dead + correct(Layout.KIND_MASK, tids, length, results);
  }

  /** Returns the address of a TID's leaf, in a tree of depth 0. */
  private long flatLeaf(long tid) {
    return tree.rootNodeOf((int) (tid >>> (16 + Layout.LEVEL_BITS)));
  }

  /** Finds the number of the image's bit that holds each result. Returns all places ORed. */
  private long findBits(long[] tids, int length) {
    boolean flat = tree.depth == 0;
    long marks = 0;
    for (int i = 0; i < length; i++) {
      long tid = tids[i];
      long leaf = flat ? flatLeaf(tid) : places[i];
      long word = tree.word(leaf);
      // The block's own bit becomes the sign, with the blocks before it below.
      long upToBlock = tree.mask(leaf) << ~(tid >>> 16);
      long containerBits = Layout.containerBits(word);
      long fromContainerEnd = Layout.offsetIndex(tid) - containerBits;
      long bit =
          Layout.address(word) * Byte.SIZE
              + fromContainerEnd
              + Long.bitCount(upToBlock) * containerBits;
      places[i] = (bit & ((upToBlock & fromContainerEnd) >> 63)) | (word << KIND_TO_TOP);
      marks |= word;
    }
    return marks << KIND_TO_TOP;
  }

  private int readBits(int length, byte[] results) {
    int dead = 0;
    for (int i = 0; i < length; i++) {
      long bit = places[i];
      int result = (int) (image.word((bit >>> 3) & -Long.BYTES) >>> bit) & 1;
      results[i] = (byte) result;
      dead += result;
    }
    return dead;
  }

  /** Finds each container, with its kind XORed with {@code kind}. Returns all places ORed. */
  private long findContainers(int kind, long[] tids, int length) {
    boolean flat = tree.depth == 0;
    long marks = 0;
    for (int i = 0; i < length; i++) {
      long tid = tids[i];
      long leaf = flat ? flatLeaf(tid) : places[i];
      long word = tree.word(leaf);
      long upToBlock = tree.mask(leaf) << ~(tid >>> 16);
      long skipped = Long.bitCount(upToBlock << 1) * (word & Layout.CONTAINER_BYTES_MASK);
      places[i] = ((word ^ kind) + (skipped << 16)) & (upToBlock >> 63);
      marks |= places[i];
    }
    return marks;
  }

  private void readArrays(int length) {
    for (int i = 0; i < length; i++) {
      long container = places[i];
      heads[i] = image.word(Layout.address(container));
      tails[i] = image.word(Layout.address(container) + Containers.tailStart(container));
    }
  }

  private int testArrays(long[] tids, int length, byte[] results) {
    int dead = 0;
    for (int i = 0; i < length; i++) {
      int result = Containers.inArray(places[i], heads[i], tails[i], Tids.offset(tids[i]));
      results[i] = (byte) result;
      dead += result;
    }
    return dead;
  }

  private int testRuns(long[] tids, int length, byte[] results) {
    int dead = 0;
    for (int i = 0; i < length; i++) {
      long container = places[i];
      long head = image.word(Layout.address(container));
      int inRun =
          Containers.inRun(
              Containers.runFirst(head, 2), Containers.runLast(head, 2), Tids.offset(tids[i]));
      int result = inRun & Layout.presence(container);
      results[i] = (byte) result;
      dead += result;
    }
    return dead;
  }

  private int testAnyContainers(int kind, long[] tids, int length, byte[] results) {
    int dead = 0;
    for (int i = 0; i < length; i++) {
      int result = Containers.test(image, places[i] ^ kind, Tids.offset(tids[i]));
      results[i] = (byte) result;
      dead += result;
    }
    return dead;
  }

  /**
   * Looks up again where a place has one of the {@code odd} bits. Returns the change in the dead.
   */
  private int correct(long odd, long[] tids, int length, byte[] results) {
    int change = 0;
    for (int i = 0; i < length; i++) {
      if ((places[i] & odd) != 0) {
        int result = contents.inContainer(tids[i]);
        change += result - results[i];
        results[i] = (byte) result;
      }
    }
    return change;
  }
}
