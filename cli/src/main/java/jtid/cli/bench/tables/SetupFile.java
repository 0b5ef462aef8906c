package jtid.cli.bench.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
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
    ScriptCopies copies = new ScriptCopies(Throwaway.directory());
    ProcessBuilder psql =
        new ProcessBuilder(
            Throwaway.program("psql").toString(),
            "--no-psqlrc",
            "--quiet",
            "--no-password",
            "--set=ON_ERROR_STOP=1",
            "--dbname=" + database,
            "--file=" + copies.copy(path));
    psql.environment().put("PGCLIENTENCODING", "UTF8");
    psql.environment().put("PGOPTIONS", "-c client_min_messages=warning");
    try {
      ChildProcess.run("the script failed", psql);
    } catch (Failure e) {
      throw new Failure(copies.withOriginalNames(e.getMessage()) + remedy(e.getMessage()), "", e);
    }
  }

  private static String remedy(String message) {
    if (message.contains("invalid byte sequence")) {
      return " (save the file as UTF-8, or start it with SET client_encoding)";
    }
    if (message.contains("syntax error") && message.contains("\u00A0")) {
      return " (the line has a no-break space: replace it with a plain one)";
    }
    return message.matches(".*role \".*\" does not exist.*")
        ? " (dump with --no-owner --no-privileges)"
        : "";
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
