package jtid.store.radix;

import java.util.Arrays;
import jtid.store.Tids;

/**
 * Looks up scattered TIDs in the containers. It treats them all as if they were of the store's
 * commonest kind, and so needs no branches. Those of another kind are then tested one by one.
 */
final class ContainerLookup extends ScatteredLookup {
  /** A wide array needs a search, so no step tests many at once. */
  private static final int NO_KIND = Layout.KINDS;

  private final int commonestKind;

  ContainerLookup(Contents contents) {
    this(contents.leaves, Directory.rootOf(contents.leaves, 16));
  }

  /** The root's masks serve as the filter. */
  private ContainerLookup(Tree leaves, Directory root) {
    super(leaves, root, root);
    commonestKind = Layout.kind(leaves.word(leaves.emptyNode));
  }

  @Override
  void lookUp(Stride stride, long[] found) {
    int kind = commonestKind;
    if (kind == Layout.WIDE_ARRAY) {
      Arrays.fill(found, 0);
      testOthers(NO_KIND, stride, found);
      return;
    }
    boolean hasOthers = stride.findContainers(kind);
    if (kind == Layout.ARRAY) {
      image.gatherPairs(stride.places, stride.length, stride.heads, stride.tails);
      stride.testBytes(stride.tids, Tids.MAX_OFFSET, found);
    } else {
      image.gather(stride.places, stride.length, stride.heads);
      if (kind == Layout.BITMAP) {
        stride.testBits(1, 0, Byte.SIZE - 1, found);
      } else {
        stride.testRuns(kind == Layout.RUN ? 2 : 2 * Character.BYTES, found);
      }
    }
    if (hasOthers) {
      testOthers(kind, stride, found);
    }
  }

  private void testOthers(int kind, Stride stride, long[] found) {
    for (int i = 0; i < stride.length; i++) {
      long word = stride.words[i];
      if (Layout.kind(word) != kind) {
        set(found, i, Containers.inLeaf(image, stride.masks[i], word, stride.tids[i]));
      }
    }
  }
}
