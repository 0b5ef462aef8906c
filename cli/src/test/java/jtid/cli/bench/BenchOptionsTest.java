package jtid.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import jtid.cli.bench.run.Variant;
import jtid.cli.console.Failure;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class BenchOptionsTest {
  @TempDir Path folder;

  private static Selection select(String... arguments) {
    BenchOptions options = new BenchOptions();
    new CommandLine(options).setCaseInsensitiveEnumValuesAllowed(true).parseArgs(arguments);
    return options.select();
  }

  @Test
  void groupsAndPartsChooseWorkloads() {
    assertEquals(List.of(8, 17), List.of(select().patterns().size(), select().tables().size()));
    assertEquals(List.of(), select("--parts", "vacuum").patterns());
    assertEquals(
        List.of("serial-range", "index-hash", "index-gist", "index-spgist", "index-gin"),
        select("index-types", "SERIAL-RANGE", "index-gin").tables().stream()
            .map(TableWorkload::name)
            .toList());
  }

  @Test
  void badArgumentsAreRefused() {
    for (String line :
        List.of(
            "evn",
            "--scale=0",
            "--scale=NaN",
            "--runs=0",
            "--parallel=1;",
            "--set=work_mem",
            "even --parts=scan",
            "--setup=absent.sql")) {
      assertThrows(Failure.class, () -> select(line.split(" ", -1)), line);
    }
  }

  @Test
  void repeatedSettingsMakeEveryCombination() {
    assertEquals(
        List.of(Map.of("a", "1", "b", "x=y,z"), Map.of("a", "2", "b", "x=y,z")),
        Variant.combinations(List.of("a=1", "b=x=y,z", "A=2")));
    assertEquals(List.of(Map.of()), Variant.combinations(List.of()));
  }

  @Test
  void wideEncodingsAreKnownWithOrWithoutAMark() {
    for (String text : List.of("\uFEFFCREATE", "-- note")) {
      for (Charset charset :
          List.of(
              StandardCharsets.UTF_16LE,
              StandardCharsets.UTF_16BE,
              StandardCharsets.UTF_32LE,
              StandardCharsets.UTF_32BE)) {
        assertEquals(
            Optional.of(charset), SetupFile.wideEncoding(Arrays.copyOf(text.getBytes(charset), 4)));
      }
      assertEquals(
          Optional.empty(), SetupFile.wideEncoding(Arrays.copyOf(text.getBytes(UTF_8), 4)));
    }
  }

  @Test
  void archiveIsNoSetupFile() throws IOException {
    Path dump = Files.writeString(folder.resolve("shop.dump"), "PGDMP");
    assertTrue(
        assertThrows(Failure.class, () -> select("--setup", dump.toString()))
            .getMessage()
            .contains("pg_restore"));
  }
}
