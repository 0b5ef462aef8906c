package jtid.cli.bench.tables;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import jtid.cli.console.Failure;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScriptCopiesTest {
  @TempDir Path folder;

  private Path copy(String text, String encoding) throws IOException {
    return new ScriptCopies(folder)
        .copy(Files.writeString(folder.resolve("own.sql"), text, Charset.forName(encoding)));
  }

  @Test
  void markedFilesBecomeUtf8() throws IOException {
    for (String encoding : List.of("UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE")) {
      assertEquals(
          "TABLE Bücher;\n", Files.readString(copy("\uFEFFTABLE Bücher;\r\n", encoding)), encoding);
    }
  }

  @Test
  void otherFilesKeepTheirBytes() throws IOException {
    String script = "SET client_encoding = win1252; SELECT '€… \\ir x';\n";
    assertArrayEquals(
        script.getBytes(Charset.forName("windows-1252")),
        Files.readAllBytes(copy(script, "windows-1252")));
  }

  @Test
  void wideFileWithoutAMarkIsRefused() {
    assertTrue(
        assertThrows(Failure.class, () -> copy("TABLE t;", "UTF-16LE"))
            .getMessage()
            .contains("byte order mark"));
  }

  @Test
  void scriptMayIncludeItself() throws IOException {
    Path copy = copy("\\ir own.sql", "UTF-8");
    assertEquals("\\ir '" + copy + "'\n", Files.readString(copy));
  }
}
