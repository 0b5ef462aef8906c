package jtid.rivals;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import jtid.store.Memory;
import jtid.store.Region;

/**
 * A hash table keyed by block number, with linear probing and entries held in the slots.
 *
 * <pre>
 * slot: | block (4) | tag (4), 0 in a free slot | payload |
 * </pre>
 */
final class BlockTable implements AutoCloseable {
  static final long ABSENT = -1;
  static final int PAYLOAD = 8;

  private static final int TAG = 4;

  /** Reads both at once, as a little-endian machine has written them. */
  private static final ValueLayout.OfLong BLOCK_AND_TAG = ValueLayout.JAVA_LONG_UNALIGNED;

  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final long MIN_CAPACITY = 64;

  private final Memory memory;
  private final int slotBytes;
  private Region region;
  private MemorySegment slots = MemorySegment.NULL;
  private long capacity;
  private long entries;

  BlockTable(Memory memory, int payloadBytes) {
    this.memory = memory;
    slotBytes = PAYLOAD + payloadBytes;
    region = memory.newRegion();
  }

  /** Returns the table's memory, valid until the next {@link #insert}. */
  MemorySegment slots() {
    return slots;
  }

  int tag(long slot) {
    return slots.get(JAVA_INT_UNALIGNED, slot + TAG);
  }

  /** Returns the position of the block's slot, or {@link #ABSENT}. */
  long find(int block) {
    if (entries == 0) {
      return ABSENT;
    }
    for (long slot = home(block); ; slot = after(slot)) {
      long blockAndTag = slots.get(BLOCK_AND_TAG, slot);
      if (blockAndTag >>> Integer.SIZE == 0) {
        return ABSENT;
      }
      if ((int) blockAndTag == block) {
        return slot;
      }
    }
  }

  /** Adds a new block with a tag other than 0, and returns the position of its slot. */
  long insert(int block, int tag) {
    if (entries * 4 >= capacity * 3) {
      grow();
    }
    long slot = freeSlot(block);
    slots.set(JAVA_INT_UNALIGNED, slot, block);
    slots.set(JAVA_INT_UNALIGNED, slot + TAG, tag);
    entries++;
    return slot;
  }

  /** Scaling the hash keeps the slots' order at any capacity, so growing streams through memory. */
  private long home(int block) {
    return Math.unsignedMultiplyHigh(block * GOLDEN_RATIO, capacity) * slotBytes;
  }

  private long after(long slot) {
    return slot + slotBytes == slots.byteSize() ? 0 : slot + slotBytes;
  }

  private long freeSlot(int block) {
    long slot = home(block);
    while (tag(slot) != 0) {
      slot = after(slot);
    }
    return slot;
  }

  private void grow() {
    MemorySegment old = slots;
    long larger = Math.max(MIN_CAPACITY, capacity + capacity / 2);
    Region oldRegion = region;
    region = memory.newRegion();
    try (oldRegion) {
      slots = MemorySegment.NULL; // If the resize fails, nothing may point at the freed region.
      slots = region.resize(larger * slotBytes);
      capacity = larger;
      for (long slot = 0; slot < old.byteSize(); slot += slotBytes) {
        if (old.get(JAVA_INT_UNALIGNED, slot + TAG) != 0) {
          long target = freeSlot(old.get(JAVA_INT_UNALIGNED, slot));
          MemorySegment.copy(old, slot, slots, target, slotBytes);
        }
      }
    }
  }

  @Override
  public void close() {
    slots = MemorySegment.NULL;
    region.close();
  }
}
