package jtid.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** The handshake with the shim, and bounded views of its memory. */
final class Bridge {
  private static final int MAX_STACK_LINES = 200;

  /** Views are slices of this, as each {@code reinterpret} walks the stack to find its caller. */
  private static final MemorySegment ALL_MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private Bridge() {}

  /**
   * Returns the version and the hash of the sources, which the library compares with its own. They
   * are read from the jar itself, as this class may have come from a stale ahead-of-time cache.
   */
  static String version() throws IOException {
    try (InputStream in = Bridge.class.getResourceAsStream("version.txt")) {
      return in == null ? "unknown" : new String(in.readAllBytes(), UTF_8).strip();
    }
  }

  /** {@code Runtime.version()} would cost a starting JVM milliseconds. */
  static String javaVersion() {
    return System.getProperty("java.runtime.version", "");
  }

  /** Describes a failure in one line, its causes included. */
  static String describe(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null ? failure.toString() : failure + ", caused by " + describe(cause);
  }

  /** Returns a failure's stack for the server's log, in lines. */
  static String[] trace(Throwable failure) {
    StringWriter text = new StringWriter();
    failure.printStackTrace(new PrintWriter(text));
    String[] lines = text.toString().replace("\t", "  ").split("\n", 0);
    return Arrays.copyOf(lines, Math.min(lines.length, MAX_STACK_LINES));
  }

  static MemorySegment view(long address, long bytes) {
    return ALL_MEMORY.asSlice(address, bytes);
  }

  /** A new JVM compiles a ByteBuffer's bulk copies sooner than a MemorySegment's. */
  static ByteBuffer buffer(long address, long bytes) {
    return view(address, bytes).asByteBuffer().order(ByteOrder.nativeOrder());
  }
}
