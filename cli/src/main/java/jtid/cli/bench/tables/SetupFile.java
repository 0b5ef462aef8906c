package jtid.cli.bench.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Optional;
import java.util.stream.Stream;
import jtid.cli.bench.server.ChildProcess;
import jtid.cli.bench.server.Throwaway;
import jtid.cli.console.Failure;

/** A user's SQL file, run by psql so that dumps and meta-commands work. */
public record SetupFile(Path path) {
  private static final int HEAD_BYTES = 4;

  /** Fails if the file can't be read or is no script. */
  public void check() {
    byte[] head = head();
    String hex = HexFormat.of().formatHex(head);
    if (head.length == 0) {
      throw new Failure(
          path + " is empty: it should create tables, fill them, and delete or update rows");
    }
    if (Stream.of("1f8b", "28b52ffd", "504b0304", "fd377a58").anyMatch(hex::startsWith)) {
      throw new Failure(path + " is compressed: unpack it first");
    }
    if (new String(head, UTF_8).equals("PGDM")) {
      throw new Failure(
          path + " is a dump in custom format: turn it into SQL with pg_restore --no-owner -f");
    }
  }

  public static Failure noDeadRows() {
    return new Failure(
        "it leaves no dead rows to measure: end it with a DELETE or UPDATE, commit, and don't VACUUM afterwards");
  }

  void run(String database) {
    Optional<Charset> wide = wideEncoding(head());
    if (wide.isEmpty()) {
      psql(database, path.toAbsolutePath().toString(), new ProcessBuilder());
      return;
    }
    try {
      Path utf8 = Files.createTempFile("jtid", ".sql");
      try {
        try (var in = Files.newBufferedReader(path, wide.get());
            var out = Files.newBufferedWriter(utf8)) {
          in.transferTo(out);
        }
        psql(database, "-", new ProcessBuilder().redirectInput(utf8.toFile()));
      } finally {
        Files.delete(utf8);
      }
    } catch (CharacterCodingException e) {
      throw new Failure(path + " starts as " + wide.get() + " but isn't: save it as UTF-8", "", e);
    } catch (IOException e) {
      throw Failure.ofFile("convert", path, e);
    }
  }

  /** UTF-16 or UTF-32, which psql can't read, told by a byte order mark or by zero bytes. */
  static Optional<Charset> wideEncoding(byte[] head) {
    String hex = HexFormat.of().formatHex(head);
    if (hex.matches("fffe0000|..000000")) {
      return Optional.of(StandardCharsets.UTF_32LE);
    }
    if (hex.startsWith("0000")) {
      return Optional.of(StandardCharsets.UTF_32BE);
    }
    if (hex.matches("(fffe|..00).*")) {
      return Optional.of(StandardCharsets.UTF_16LE);
    }
    return hex.matches("(feff|00).*") ? Optional.of(StandardCharsets.UTF_16BE) : Optional.empty();
  }

  private void psql(String database, String file, ProcessBuilder process) {
    process.command(
        Throwaway.program("psql").toString(),
        "-X",
        "-q",
        "-w",
        "-v",
        "ON_ERROR_STOP=1",
        "-d",
        database,
        "-f",
        file);
    process.environment().put("PGCLIENTENCODING", "UTF8");
    process.environment().put("PGOPTIONS", "-c client_min_messages=warning");
    try {
      ChildProcess.run("the script failed", process);
    } catch (Failure e) {
      if (e.getMessage().contains("invalid byte sequence")) {
        throw new Failure(
            e.getMessage() + " (save the file as UTF-8, or start it with SET client_encoding)",
            "",
            e);
      }
      if (e.getMessage().matches(".*role \".*\" does not exist.*")) {
        throw new Failure(e.getMessage() + " (dump with --no-owner --no-privileges)", "", e);
      }
      throw e;
    }
  }

  private byte[] head() {
    if (Files.exists(path) && !Files.isRegularFile(path)) {
      throw new Failure(path + " isn't a regular file: give --setup a file of SQL");
    }
    try (InputStream in = Files.newInputStream(path)) {
      return in.readNBytes(HEAD_BYTES);
    } catch (IOException e) {
      throw Failure.ofFile("read", path, e);
    }
  }
}
