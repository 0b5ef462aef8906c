package example.library;

import java.util.Arrays;
import jtid.store.BlockCursor;
import jtid.store.Memory;
import jtid.store.TidStore;
import jtid.store.TidStoreBuilder;
import jtid.store.Tids;
import jtid.store.radix.RadixProvider;

/** Builds a radix store, asks it about a batch of TIDs, and walks it. */
public final class DeadTids {
  private DeadTids() {}

  public static void main(String[] arguments) {
    try (TidStoreBuilder builder = new RadixProvider().newBuilder(Memory.offHeap())) {
      builder.setBlockOffsets(7, new char[] {2, 3, 40}, 0, 3);
      builder.setBlockOffsets(900, new char[] {1}, 0, 1);

      try (TidStore store = builder.seal()) {
        long[] batch = {Tids.of(900, 1), Tids.of(7, 4), Tids.of(7, 40)};
        byte[] results = new byte[batch.length];
        int dead = store.markDead(batch, batch.length, results);
        System.out.println(dead + " dead: " + Arrays.toString(results));

        char[] offsets = new char[Tids.MAX_OFFSET];
        BlockCursor cursor = store.cursor();
        for (int count = cursor.next(offsets, 0); count > 0; count = cursor.next(offsets, 0)) {
          System.out.println("block " + Integer.toUnsignedString(cursor.block()) + ": " + count);
        }
      }
    }
  }
}
