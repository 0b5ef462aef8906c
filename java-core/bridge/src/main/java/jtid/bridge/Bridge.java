package jtid.bridge;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The handshake with the shim, and bounded views of its memory. */
final class Bridge {
  /** Must equal the shim's version. */
  static final String VERSION = "0.2.0";

  private Bridge() {}

  static String version() {
    return VERSION;
  }

  static String javaVersion() {
    return Runtime.version().toString();
  }

  /** Describes a failure in one line, its causes included. */
  static String describe(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null ? failure.toString() : failure + ", caused by " + describe(cause);
  }

  static MemorySegment view(long address, long bytes) {
    return MemorySegment.ofAddress(address).reinterpret(bytes);
  }

  /** A buffer's bulk copies take a new JVM less time to compile than a segment's. */
  static ByteBuffer buffer(long address, long bytes) {
    return view(address, bytes).asByteBuffer().order(ByteOrder.nativeOrder());
  }
}
