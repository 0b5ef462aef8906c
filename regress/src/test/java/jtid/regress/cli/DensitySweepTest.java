package jtid.regress.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import jtid.regress.harness.Command;
import jtid.regress.harness.Installation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DensitySweepTest {
  @Test
  void drawsALineForEachStore(@TempDir Path folder) throws IOException {
    Path page = folder.resolve("density.html");
    Command.of(
            Installation.source("jtid"),
            "bench",
            "density-400-99.9",
            "density-400-1",
            "density-400-50",
            "--scale=0.001",
            "--runs=1",
            "--stores=radix,svtm,tbm",
            "--parts=shuffled",
            "--report=" + page)
        .succeed();
    String html = Files.readString(page);
    assertTrue(html.contains("Density sweep: geometric means"), html);
    assertEquals(
        List.of("1%", "50%", "99.9%", "1%", "50%", "99.9%"),
        found("text-anchor=\"middle\">([^<]*)<", html));
    // Memory and lookups of builtin, radix and svtm. tbm can't hold such blocks.
    assertEquals(
        List.of(3, 3, 3, 3, 3, 3),
        found("<polyline points=\"([^\"]*) \"", html).stream()
            .map(points -> points.split(" ", -1).length)
            .toList());
  }

  private static List<String> found(String pattern, String html) {
    return Pattern.compile(pattern).matcher(html).results().map(match -> match.group(1)).toList();
  }
}
