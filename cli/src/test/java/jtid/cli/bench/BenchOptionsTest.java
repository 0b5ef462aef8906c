package jtid.cli.bench;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import jtid.cli.bench.run.Variant;
import jtid.cli.bench.tables.TableWorkload;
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
    assertEquals(List.of(8, 27), List.of(select().patterns().size(), select().tables().size()));
    assertEquals(49, select("sweep").tables().size());
    assertEquals(13, select("sweep-gist", "sweep-8mb").tables().size());
    assertEquals(5, select("production-cold", "orders-cold").tables().size());
    assertEquals(List.of(), select("--parts", "vacuum").patterns());
    assertEquals(
        List.of("serial-range", "index-hash", "index-gist", "index-spgist", "index-gin"),
        select("index-types", "SERIAL-RANGE", "index-gin").tables().stream()
            .map(TableWorkload::name)
            .toList());
  }

  @Test
  void densitiesCanBeNamedFreely() {
    assertEquals(55, select("density", "density-47-1.0").patterns().size());
    assertEquals(
        List.of("even", "density-9-100", "density-47-0.5", "density-47-20"),
        select("density-47-20", "DENSITY-47-0.50", "even", "density-9-100").patterns().stream()
            .map(source -> source.name())
            .toList());
  }

  @Test
  void badArgumentsAreRefused() {
    for (String line :
        List.of(
            "evn",
            "density-0-5",
            "density-47-100.5",
            "density-47",
            "--scale=0",
            "--scale=NaN",
            "--runs=0",
            "--parallel=1;",
            "--set=work_mem",
            "even --parts=scan",
            "sweep --parts=scan",
            "--pgbench=-1",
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
  void archiveIsNoSetupFile() throws IOException {
    Path dump = Files.writeString(folder.resolve("shop.dump"), "PGDMP");
    assertTrue(
        assertThrows(Failure.class, () -> select("--setup", dump.toString()))
            .getMessage()
            .contains("pg_restore"));
  }
}
