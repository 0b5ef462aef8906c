package jtid.rivals;

import java.lang.foreign.MemorySegment;
import jtid.store.Memory;
import jtid.store.Tids;

/** Like the server's TIDBitmap: 48-byte hash entries, each with a bitmap for an 8 kB heap page. */
final class TbmStore extends HashedStore {
  private static final int BITMAP_BYTES = 40;
  static final int MAX_OFFSET = BITMAP_BYTES * Byte.SIZE - 1;

  TbmStore(Memory memory) {
    super(memory, BITMAP_BYTES);
  }

  @Override
  void add(int block, char[] offsets, int from, int to) {
    long slot = insert(block, 1);
    Bitmaps.write(table.slots(), slot + BlockTable.PAYLOAD, offsets, from, to);
  }

  @Override
  int test(long slot, int offset) {
    return Bitmaps.test(table.slots(), slot + BlockTable.PAYLOAD, BITMAP_BYTES, offset);
  }

  @Override
  int read(long slot, char[] offsets, int from) {
    return Bitmaps.read(table.slots(), slot + BlockTable.PAYLOAD, BITMAP_BYTES, offsets, from);
  }

  @Override
  public int markDead(long[] tids, int count, byte[] results) {
    checkOpen();
    MemorySegment slots = table.slots();
    int dead = 0;
    long lastBlock = -1;
    long slot = BlockTable.ABSENT;
    for (int i = 0; i < count; i++) {
      if (tids[i] >>> 16 != lastBlock) {
        lastBlock = tids[i] >>> 16;
        slot = table.find((int) lastBlock);
      }
      int bytes = slot == BlockTable.ABSENT ? 0 : BITMAP_BYTES;
      int result = Bitmaps.test(slots, slot + BlockTable.PAYLOAD, bytes, Tids.offset(tids[i]));
      results[i] = (byte) result;
      dead += result;
    }
    return dead;
  }
}
