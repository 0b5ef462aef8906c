package jtid.cli.connect;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import jtid.cli.console.Interruption;

/** A connection in autocommit mode, for one thread at a time. Ctrl-C cancels its running query. */
public final class Session implements AutoCloseable {
  private static final int TEXT_FORMAT = 0;
  private static final int BINARY_FORMAT = 1;
  private static final int CANCEL_ERROR_BYTES = 256;

  /** The notices of each connection's current statement, by the connection's address. */
  private static final Map<Long, List<String>> NOTICES = new ConcurrentHashMap<>();

  private static final MemorySegment NOTICE_RECEIVER = noticeReceiver();

  private final MemorySegment connection;
  private final MemorySegment cancelHandle;
  private final List<String> notices = new ArrayList<>();
  private final Runnable canceller = this::cancel;
  private boolean closed;

  Session(MemorySegment connection) {
    this.connection = connection;
    cancelHandle = Libpq.pointer("PQgetCancel", connection);
    NOTICES.put(connection.address(), notices);
    Libpq.pointer("PQsetNoticeReceiver", connection, NOTICE_RECEIVER, connection);
    Interruption.register(canceller);
  }

  /** Runs a query with a parameter for each ?. A collection is passed as an array of text. */
  public List<Row> rows(String sql, Object... parameters) {
    try (QueryResult result = query(sql, parameters, TEXT_FORMAT)) {
      return result.rows();
    }
  }

  public Row row(String sql, Object... parameters) {
    return rows(sql, parameters).getFirst();
  }

  /** The values of a query's only column. */
  public List<String> texts(String sql, Object... parameters) {
    return rows(sql, parameters).stream()
        .map(row -> row.text(row.columns().keySet().iterator().next()))
        .toList();
  }

  public String text(String sql, Object... parameters) {
    return texts(sql, parameters).getFirst();
  }

  /** The one bytea that a query returns, unless it is NULL. */
  public Optional<byte[]> bytes(String sql, Object... parameters) {
    try (QueryResult result = query(sql, parameters, BINARY_FORMAT)) {
      return result.bytes();
    }
  }

  /** Runs a statement and returns the notices that the server sent meanwhile. */
  public List<String> execute(String sql) {
    beginStatement();
    try (Arena arena = Arena.ofConfined();
        QueryResult _ =
            new QueryResult(
                connection, Libpq.pointer("PQexec", connection, arena.allocateFrom(sql)))) {
      return List.copyOf(notices);
    }
  }

  /** The notices that the server sent during the last statement. */
  public List<String> notices() {
    return List.copyOf(notices);
  }

  /** Changes a setting for this connection. */
  public void set(String name, String value) {
    rows("SELECT pg_catalog.set_config(?, ?, false)", name, value);
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      Interruption.unregister(canceller);
      NOTICES.remove(connection.address());
      Libpq.run("PQfreeCancel", cancelHandle);
      Libpq.run("PQfinish", connection);
    }
  }

  private QueryResult query(String sql, Object[] parameters, int resultFormat) {
    beginStatement();
    int count = parameters.length;
    try (Arena arena = Arena.ofConfined()) {
      List<MemorySegment> values = new ArrayList<>();
      int[] formats = new int[count];
      for (int i = 0; i < count; i++) {
        if (parameters[i] instanceof byte[] bytes) {
          values.add(arena.allocateFrom(ValueLayout.JAVA_BYTE, bytes));
          formats[i] = BINARY_FORMAT;
        } else {
          values.add(arena.allocateFrom(Values.format(parameters[i])));
        }
      }
      return new QueryResult(
          connection,
          Libpq.pointer(
              "PQexecParams",
              connection,
              arena.allocateFrom(count == 0 ? sql : Values.numberPlaceholders(sql)),
              count,
              arena.allocateFrom(
                  JAVA_INT, Arrays.stream(parameters).mapToInt(Values::typeOf).toArray()),
              Libpq.array(arena, values),
              arena.allocateFrom(
                  JAVA_INT, values.stream().mapToInt(value -> (int) value.byteSize()).toArray()),
              arena.allocateFrom(JAVA_INT, formats),
              resultFormat));
    }
  }

  private synchronized void beginStatement() {
    Interruption.check();
    if (closed) {
      throw new IllegalStateException("the session is closed");
    }
    notices.clear();
  }

  /** A cancel that fails is tried again, so its error isn't read. */
  private synchronized void cancel() {
    if (!closed) {
      try (Arena arena = Arena.ofConfined()) {
        Libpq.integer(
            "PQcancel", cancelHandle, arena.allocate(CANCEL_ERROR_BYTES), CANCEL_ERROR_BYTES);
      }
    }
  }

  /** libpq calls this, on the thread that runs the statement. */
  static void receiveNotice(MemorySegment connection, MemorySegment notice) {
    List<String> notices = NOTICES.get(connection.address());
    if (notices != null) {
      notices.add(QueryResult.message(notice));
    }
  }

  private static MemorySegment noticeReceiver() {
    FunctionDescriptor signature = FunctionDescriptor.ofVoid(ADDRESS, ADDRESS);
    try {
      MethodHandle receiver =
          MethodHandles.lookup()
              .findStatic(Session.class, "receiveNotice", signature.toMethodType());
      return Linker.nativeLinker().upcallStub(receiver, signature, Arena.global());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("receiveNotice is missing", e);
    }
  }
}
