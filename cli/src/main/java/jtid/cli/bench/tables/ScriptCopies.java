package jtid.cli.bench.tables;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jtid.cli.console.Failure;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/**
 * Copies a psql script, and those that it includes, into a form that psql runs as the user means
 * it: UTF-16 and UTF-32 become UTF-8, and the search path that a dump empties is restored at the
 * dump's end. Every line keeps its number.
 */
final class ScriptCopies {
  private static final String END_OF_DUMP = "-- PostgreSQL database dump complete";
  private static final Pattern INCLUDE =
      Pattern.compile(
          "(?<command>(?:^|;)\\s*\\\\(?:(?<relative>ir|include_relative)|i|include)\\s+)(?:'(?<quoted>[^']*)'|[^\\s;]+)");

  private final Path directory;
  private final Map<Path, Path> copies = new LinkedHashMap<>();

  ScriptCopies(Path directory) {
    this.directory = directory;
  }

  private static BOMInputStream open(Path script) throws IOException {
    return BOMInputStream.builder()
        .setPath(script)
        .setByteOrderMarks(
            ByteOrderMark.UTF_8,
            ByteOrderMark.UTF_16LE,
            ByteOrderMark.UTF_16BE,
            ByteOrderMark.UTF_32LE,
            ByteOrderMark.UTF_32BE)
        .get();
  }

  Path copy(Path given) {
    Path script = given.toAbsolutePath().normalize();
    Path copy = copies.get(script);
    if (copy == null) {
      copy = directory.resolve("script-" + copies.size() + ".sql");
      copies.put(script, copy);
      write(script, copy);
    }
    return copy;
  }

  /** Puts the scripts' own names into one of psql's messages. */
  String withOriginalNames(String message) {
    String named = message;
    for (Map.Entry<Path, Path> file : copies.entrySet()) {
      named = named.replace(file.getValue().toString(), file.getKey().toString());
    }
    return named;
  }

  private void write(Path script, Path copy) {
    try (BOMInputStream bytes = open(script)) {
      // Latin-1 passes every byte on as it is, for a script that sets its own client_encoding.
      Charset from = bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : ISO_8859_1;
      Charset to = bytes.hasBOM() ? UTF_8 : ISO_8859_1;
      try (BufferedReader in = new BufferedReader(new InputStreamReader(bytes, from.newDecoder()));
          Writer out = Files.newBufferedWriter(copy, to)) {
        for (String line = in.readLine(); line != null; line = in.readLine()) {
          if (line.indexOf(0) >= 0) {
            throw new Failure(
                script
                    + " has zero bytes, which psql can't read: if it is UTF-16 or UTF-32, save it with a byte order mark, or as UTF-8");
          }
          out.write(
              line.equals(END_OF_DUMP) ? "RESET search_path;" : withIncludes(line, script, to));
          out.write('\n');
        }
      }
    } catch (CharacterCodingException e) {
      throw new Failure(
          script + " isn't in the encoding that its byte order mark names: save it as UTF-8",
          "",
          e);
    } catch (IOException e) {
      throw Failure.ofFile("copy", script, e);
    }
  }

  private String withIncludes(String line, Path script, Charset encoding) {
    if (!line.contains("\\i")) {
      return line;
    }
    Path parent = Objects.requireNonNull(script.getParent());
    return INCLUDE
        .matcher(line)
        .replaceAll(
            found -> {
              String argument = found.group().substring(found.group("command").length());
              String written = Objects.requireNonNullElse(found.group("quoted"), argument);
              File file = new File(new String(written.getBytes(encoding), UTF_8));
              boolean relative = found.group("relative") != null && !file.isAbsolute();
              File target = relative ? new File(parent.toFile(), file.getPath()) : file;
              if (target.isFile()) {
                argument = quoted(copy(target.toPath()).toString(), encoding);
              } else if (relative) {
                // Perhaps a variable. psql joins the quoted directory to whatever it stands for.
                argument = quoted(parent + "/", encoding) + argument;
              }
              return Matcher.quoteReplacement(found.group("command") + argument);
            });
  }

  private static String quoted(String path, Charset encoding) {
    return "'"
        + new String(path.getBytes(UTF_8), encoding).replace("\\", "\\\\").replace("'", "''")
        + "'";
  }
}
