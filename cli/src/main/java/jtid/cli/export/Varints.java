package jtid.cli.export;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/** Numbers of seven bits a byte, lowest first. A byte's top bit says that another follows. */
final class Varints {
  private static final int BUFFER_BYTES = 64 << 10;

  /** No number in a workload needs more: a signed difference of two blocks has 33 bits. */
  private static final int MOST_BYTES = 5;

  private Varints() {}

  /** Buffers by itself, as a buffered stream takes a lock for each byte. */
  static final class Out {
    private final OutputStream stream;
    private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);

    Out(OutputStream stream) {
      this.stream = stream;
    }

    void unsigned(long value) throws IOException {
      if (buffer.remaining() < MOST_BYTES) {
        flush();
      }
      long rest = value;
      for (; rest >= 0x80; rest >>= 7) {
        buffer.put((byte) (rest | 0x80));
      }
      buffer.put((byte) rest);
    }

    /** 0, -1, 1, -2 become 0, 1, 2, 3. */
    void signed(long value) throws IOException {
      unsigned((value << 1) ^ (value >> 63));
    }

    void flush() throws IOException {
      stream.write(buffer.array(), 0, buffer.position());
      buffer.clear();
    }
  }

  /** Reads what {@link Out} wrote. */
  static final class In {
    private final InputStream stream;
    private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES).limit(0);

    In(InputStream stream) {
      this.stream = stream;
    }

    /** An overlong number comes back too large for any use. */
    long unsigned() throws IOException {
      long value = 0;
      for (int i = 0; i < MOST_BYTES; i++) {
        if (atEnd()) {
          throw new EOFException();
        }
        byte next = buffer.get();
        value |= (next & 0x7FL) << (7 * i);
        if (next >= 0) {
          return value;
        }
      }
      return 1L << (7 * MOST_BYTES);
    }

    long signed() throws IOException {
      long value = unsigned();
      return (value >>> 1) ^ -(value & 1);
    }

    boolean atEnd() throws IOException {
      if (!buffer.hasRemaining()) {
        buffer.clear().limit(stream.readNBytes(buffer.array(), 0, BUFFER_BYTES));
      }
      return !buffer.hasRemaining();
    }
  }
}
