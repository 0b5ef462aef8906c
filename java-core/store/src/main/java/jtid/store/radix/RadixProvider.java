package jtid.store.radix;

import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import jtid.store.AnyOrderBuilder;
import jtid.store.Memory;
import jtid.store.TidStore;
import jtid.store.TidStoreBuilder;
import jtid.store.TidStoreProvider;

/** Provides the radix store. */
public final class RadixProvider implements TidStoreProvider {
  /** Creates the provider, which has no state. */
  public RadixProvider() {}

  @Override
  public String name() {
    return "radix";
  }

  @Override
  public String description() {
    return "a radix tree of bitmap, array and run containers, with lists of exceptions";
  }

  @Override
  public TidStoreBuilder newBuilder(Memory memory) {
    return new AnyOrderBuilder(memory, maxOffset(), new BuilderFactory());
  }

  /**
   * Reads a store from the bytes of a sealed one: the one region that it left open. The format may
   * change between releases. The caller keeps {@code image} alive until the store is closed.
   *
   * @throws IllegalArgumentException if the bytes don't end as a radix store does
   */
  public static TidStore open(MemorySegment image) {
    return new RadixStore(image, null);
  }

  /** A class, since linking a method reference costs a starting JVM milliseconds. */
  private static final class BuilderFactory implements Function<Memory, AnyOrderBuilder.Ascending> {
    @Override
    public AnyOrderBuilder.Ascending apply(Memory memory) {
      return new RadixBuilder(memory);
    }
  }
}
