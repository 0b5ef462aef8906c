package jtid.rivals;

import jtid.store.AnyOrderBuilder;
import jtid.store.Memory;
import jtid.store.TidStoreBuilder;
import jtid.store.TidStoreProvider;

/**
 * The providers of the stores that radix is compared with. Listing them loads none of the stores,
 * which keeps a JVM's start short.
 */
public abstract class Rival implements TidStoreProvider {
  private final String name;
  private final String description;

  Rival(String name, String description) {
    this.name = name;
    this.description = description;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String description() {
    return description;
  }

  @Override
  public TidStoreBuilder newBuilder(Memory memory) {
    return new AnyOrderBuilder(memory, maxOffset(), this::newStore);
  }

  abstract AnyOrderBuilder.Ascending newStore(Memory memory);

  /** Provides {@code array}. */
  public static final class Array extends Rival {
    public Array() {
      super("array", "sorted 6-byte TIDs: a range check, then binary search");
    }

    @Override
    AnyOrderBuilder.Ascending newStore(Memory memory) {
      return new ArrayStore(memory);
    }
  }

  /** Provides {@code tbm}. */
  public static final class Tbm extends Rival {
    public Tbm() {
      super("tbm", "a hash of blocks with fixed-size bitmaps");
    }

    @Override
    public int maxOffset() {
      return TbmStore.MAX_OFFSET;
    }

    @Override
    AnyOrderBuilder.Ascending newStore(Memory memory) {
      return new TbmStore(memory);
    }
  }

  /** Provides {@code vtbm}. */
  public static final class Vtbm extends Rival {
    public Vtbm() {
      super("vtbm", "a hash of blocks with bitmaps of variable length");
    }

    @Override
    AnyOrderBuilder.Ascending newStore(Memory memory) {
      return new VtbmStore(memory);
    }
  }

  /** Provides {@code rtbm}. */
  public static final class Rtbm extends Rival {
    public Rtbm() {
      super("rtbm", "a hash of blocks with an array, bitmap or run container each");
    }

    @Override
    AnyOrderBuilder.Ascending newStore(Memory memory) {
      return new RtbmStore(memory);
    }
  }

  /** Provides {@code svtm}. */
  public static final class Svtm extends Rival {
    public Svtm() {
      super("svtm", "chunks of 32 blocks with plain, sparse or inverted bitmaps");
    }

    @Override
    public int maxOffset() {
      return SvtmPages.MAX_OFFSET;
    }

    @Override
    AnyOrderBuilder.Ascending newStore(Memory memory) {
      return new SvtmStore(memory);
    }
  }

  /** Provides {@code eytzinger}. */
  public static final class Eytzinger extends Rival {
    public Eytzinger() {
      super("eytzinger", "8-byte TIDs in breadth-first order, searched without branches");
    }

    @Override
    AnyOrderBuilder.Ascending newStore(Memory memory) {
      return new EytzingerStore(memory);
    }
  }

  /** Provides {@code hash}. */
  public static final class Hash extends Rival {
    public Hash() {
      super("hash", "a hash set of 8-byte TIDs");
    }

    @Override
    AnyOrderBuilder.Ascending newStore(Memory memory) {
      return new HashStore(memory);
    }
  }

  /** Provides {@code pagevec}. */
  public static final class Pagevec extends Rival {
    public Pagevec() {
      super("pagevec", "sorted sub-page keys beside 32-bit bitmaps, searched eight TIDs at a time");
    }

    @Override
    public String description() {
      return super.description() + "; " + KernelChoice.BEST.explanation();
    }

    @Override
    AnyOrderBuilder.Ascending newStore(Memory memory) {
      return new PagevecStore(memory, KernelChoice.BEST.kernel());
    }
  }

  /** Provides {@code art}. */
  public static final class Art extends Rival {
    public Art() {
      super("art", "an adaptive radix tree like the server's, reusing the last block's entry");
    }

    @Override
    AnyOrderBuilder.Ascending newStore(Memory memory) {
      return new ArtStore(memory);
    }
  }

  /** Provides {@code roaring}. */
  public static final class Roaring extends Rival {
    public Roaring() {
      super("roaring", "the RoaringBitmap library, serialized off-heap");
    }

    @Override
    AnyOrderBuilder.Ascending newStore(Memory memory) {
      return new RoaringStore(memory);
    }
  }
}
