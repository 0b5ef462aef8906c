package jtid.bridge;

import java.lang.foreign.MemorySegment;
import jtid.store.Memory;
import jtid.store.Region;

/** A region that the shim maps, counts against the memory limit, and may spill. */
final class HostedRegion implements Region {
  /** Not a lambda: the training run can't reach it, so it would be generated at run time. */
  record Source(long owner) implements Memory {
    @Override
    public Region newRegion() {
      return new HostedRegion(owner);
    }
  }

  private long handle;
  private long immutable;

  HostedRegion(long owner) {
    handle = create(owner);
    if (handle == 0) {
      throw new OutOfMemoryError("could not map memory for a store");
    }
  }

  @Override
  public MemorySegment resize(long bytes) {
    return change(bytes, false);
  }

  @Override
  public MemorySegment grow(long bytes) {
    return change(bytes, true);
  }

  private MemorySegment change(long bytes, boolean addRoom) {
    if (handle == 0 || bytes < immutable) {
      throw new IllegalStateException("the region is closed, or would lose immutable bytes");
    }
    long size = commit(handle, bytes, immutable, addRoom);
    if (size < 0) {
      throw new OutOfMemoryError(
          "could not map " + bytes + " bytes for a store; is ulimit -v or -d too low?");
    }
    return Bridge.view(address(handle), size);
  }

  @Override
  public void settle(long bytes) {
    immutable = Math.max(immutable, bytes);
  }

  @Override
  public void close() {
    if (handle != 0) {
      release(handle);
      handle = 0;
    }
  }

  private static native long create(long owner);

  private static native long commit(long handle, long bytes, long immutable, boolean addRoom);

  private static native long address(long handle);

  private static native void release(long handle);
}
