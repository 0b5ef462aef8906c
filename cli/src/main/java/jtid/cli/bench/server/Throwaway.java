package jtid.cli.bench.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import jtid.cli.connect.Connector;
import jtid.cli.connect.Extension;
import jtid.cli.connect.Session;
import jtid.cli.console.Failure;
import jtid.cli.measure.ServerFacts;
import jtid.cli.report.Units;

/** The server that the launcher started for this command, and will remove. */
public final class Throwaway {
  /** No background work during a measurement, and the same cost of WAL files in every round. */
  private static final Map<String, String> QUIET =
      Map.of(
          "autovacuum",
          "off",
          "fsync",
          "off",
          "checkpoint_timeout",
          "1d",
          "max_wal_size",
          "64GB",
          "wal_recycle",
          "off",
          "wal_init_zero",
          "off");

  private final Map<String, String> applied = new HashMap<>();

  public Throwaway() {
    if (!"1".equals(System.getenv("JTID_THROWAWAY"))) {
      throw new Failure(
          "demo and bench reconfigure their server, so they run on a throwaway one only: start them with the jtid launcher");
    }
    try (Session session = connect()) {
      Extension.require(session);
    }
  }

  /** The launcher has the arguments checked before it spends time on a server. */
  public static boolean onlyCheckingArguments() {
    return "1".equals(System.getenv("JTID_CHECK_ARGUMENTS"));
  }

  public Session connect() {
    return connect(variable("PGDATABASE"));
  }

  public Session connect(String database) {
    return Connector.fromEnvironment(database);
  }

  public void execute(String sql) {
    try (Session session = connect()) {
      session.execute(sql);
    }
  }

  /** Makes a physical copy, or an empty database from template0. Either ends with a checkpoint. */
  public void copy(String template, String database) {
    drop(database);
    execute("CREATE DATABASE " + database + " TEMPLATE " + template + " STRATEGY file_copy");
  }

  public void drop(String database) {
    execute("DROP DATABASE IF EXISTS " + database + " WITH (FORCE)");
  }

  /** Restarts the server, with empty buffers and these settings in place of the last ones. */
  public void restartWith(Map<String, String> settings) {
    Map<String, String> wanted = new HashMap<>(QUIET);
    wanted.putAll(settings);
    write(wanted);
    ChildProcess.run("the server didn't restart", new ProcessBuilder(variable("JTID_RESTART")));
    try (Session session = connect()) {
      String overridden =
          "SELECT name FROM pg_settings WHERE lower(name) = ANY (?::text[]) AND source IN ('command line', 'override', 'client')";
      for (String name : session.texts(overridden, settings.keySet())) {
        throw new Failure("the throwaway server fixes " + name + ": leave it out of --set");
      }
    }
  }

  /** Has the server check the settings, which take effect at the next restart. */
  public void write(Map<String, String> settings) {
    try (Session session = connect()) {
      for (String name : applied.keySet()) {
        session.execute(session.text("SELECT format('ALTER SYSTEM RESET %I', ?)", name));
      }
      applied.clear();
      settings.forEach(
          (name, value) -> {
            session.execute(
                session.text("SELECT format('ALTER SYSTEM SET %I = %L', ?, ?)", name, value));
            applied.put(name, value);
          });
    }
  }

  public static Path program(String name) {
    return Path.of(variable("JTID_PG_BINDIR"), name);
  }

  /** Fails unless the server's disk has this much room. */
  public static void requireDisk(long bytes, String purpose) {
    Path data = Path.of(variable("JTID_PGDATA"));
    long free = data.toFile().getUsableSpace();
    if (free < bytes) {
      throw new Failure(
          "%s needs about %s of disk and %s has %s: make it smaller, or set TMPDIR to a larger disk"
              .formatted(purpose, Units.bytes((double) bytes), data, Units.bytes((double) free)));
    }
  }

  /** The machine's memory, or the container's if that is less. */
  public static long memoryBytes() {
    String kilobytes =
        ServerFacts.field(systemFile("/proc/meminfo"), "MemTotal").replaceAll("\\D", "");
    long machine = kilobytes.isEmpty() ? 4L << 30 : Long.parseLong(kilobytes) << 10;
    return Stream.of("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
        .map(path -> systemFile(path).strip())
        .filter(limit -> limit.matches("\\d{1,18}"))
        .mapToLong(Long::parseLong)
        .reduce(machine, Math::min);
  }

  private static String systemFile(String path) {
    try {
      return Files.readString(Path.of(path));
    } catch (IOException absent) {
      return "";
    }
  }

  private static String variable(String name) {
    String value = System.getenv(name);
    if (value == null) {
      throw new Failure(name + " isn't set: start this command with the jtid launcher");
    }
    return value;
  }
}
