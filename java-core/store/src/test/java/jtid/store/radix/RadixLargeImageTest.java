package jtid.store.radix;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.IntStream;
import jtid.contract.Block;
import jtid.store.BlockCursor;
import jtid.store.Region;
import jtid.store.TidStore;
import jtid.store.TidStoreBuilder;
import jtid.store.Tids;
import org.junit.jupiter.api.Test;

/** An image too large for a buffer is read in another way. Files stand in for the memory. */
class RadixLargeImageTest {
  private static final int BLOCKS = 64 * 4200;

  /** One such container makes all 64 of its leaf into bitmaps of 8 kB. */
  private static final Block WIDEST =
      new Block(0, IntStream.rangeClosed(1, 2114).map(i -> 31 * i).toArray());

  private static boolean isMember(int block, int offset) {
    return block % 64 == 0 ? offset % 31 == 0 && offset > 0 : offset == 1 + block % 65535;
  }

  @Test
  void holdsMoreThanTwoGigabytes() {
    try (TidStoreBuilder builder = new RadixProvider().newBuilder(FileRegion::new)) {
      for (int block = 0; block < BLOCKS; block++) {
        char[] offsets = block % 64 == 0 ? WIDEST.offsets : new char[] {(char) (1 + block % 65535)};
        builder.setBlockOffsets(block, offsets, 0, offsets.length);
      }
      // A leaf of another kind, beyond the two gigabytes
      builder.setBlockOffsets(BLOCKS, new char[] {7, 8}, 0, 2);
      try (TidStore store = builder.seal()) {
        assertTrue(store.memoryBytes() > 1L << 31);
        assertLookups(store);
        ((RadixStore) store).useVectorKernel();
        assertLookups(store);
        char[] offsets = new char[Tids.MAX_OFFSET];
        long tids = 0;
        BlockCursor cursor = store.cursor();
        for (int count; (count = cursor.next(offsets, 0)) > 0; tids += count) {
          assertTrue(cursor.block() == BLOCKS || isMember(cursor.block(), offsets[count - 1]));
        }
        assertEquals(store.size(), tids);
      }
    }
  }

  private static void assertLookups(TidStore store) {
    Random random = new Random(1);
    long[] tids = new long[20_000];
    for (int i = 0; i < tids.length; i++) {
      int block = random.nextInt(BLOCKS);
      tids[i] = Tids.of(block, random.nextBoolean() ? 1 + block % 65535 : random.nextInt(65536));
    }
    tids[0] = Tids.of(BLOCKS, 8);
    byte[] results = new byte[tids.length];
    store.markDead(tids, tids.length, results);
    for (int i = 0; i < tids.length; i++) {
      boolean member = i == 0 || isMember(Tids.block(tids[i]), Tids.offset(tids[i]));
      assertEquals(member, results[i] == 1);
      assertEquals(member, store.contains(tids[i]));
    }
  }

  private static final class FileRegion implements Region {
    private final Arena arena = Arena.ofConfined();
    private final MemorySegment whole;

    FileRegion() {
      try (FileChannel file =
          FileChannel.open(
              Files.createTempFile(Path.of("target"), "region", ""),
              READ,
              WRITE,
              DELETE_ON_CLOSE)) {
        whole = file.map(FileChannel.MapMode.READ_WRITE, 0, 3L << 30, arena);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public MemorySegment resize(long bytes) {
      return whole.asSlice(0, bytes);
    }

    @Override
    public void close() {
      if (arena.scope().isAlive()) {
        arena.close();
      }
    }
  }
}
