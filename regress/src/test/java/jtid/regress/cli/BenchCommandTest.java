package jtid.regress.cli;

import static jtid.regress.cli.Jar.assertContains;
import static jtid.regress.cli.Jar.assertFailsInOneLine;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import jtid.regress.harness.Command;
import jtid.regress.harness.Installation;
import jtid.regress.harness.LocalServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code bench} and {@code demo} at toy sizes. Counts are checked, and no time is. */
class BenchCommandTest {
  @TempDir Path folder;

  /** The words are split at spaces. What follows them, such as a path, is taken whole. */
  static Command launcher(String words, Object... more) {
    return Command.of(
        Installation.source("jtid"),
        Stream.concat(Stream.of(words.split(" ", -1)), Stream.of(more)).toArray());
  }

  /** One run of each contestant. */
  private static String csv(String words, Object... more) {
    return launcher("bench --runs=1 --format=csv " + words, more).succeed();
  }

  /** The first group of each match. */
  static List<String> found(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static List<String> cells(String csv, String workload, String part, String column) {
    return Jar.rows(csv).stream()
        .filter(row -> row.get("workload").equals(workload) && row.get("part").equals(part))
        .map(row -> row.get(column))
        .toList();
  }

  @Test
  void refusesAServerThatIsNotAThrowaway() {
    assertFailsInOneLine(Jar.command("bench").env("JTID_THROWAWAY", ""), "throwaway");
    assertFailsInOneLine(Jar.command("demo").env("JTID_THROWAWAY", ""), "throwaway");
  }

  @Test
  void measuresPatternsAndTables() throws IOException {
    Path page = folder.resolve("page.html");
    String csv =
        csv(
            "even serial-range density-400-99.9 density-400-1 density-400-50 --scale=0.001 --stores=radix,tbm --parts=shuffled,scan,vacuum --contestants=radix,tbm --only-store",
            "--report=" + page);
    assertEquals(
        List.of("builtin", "builtin_batched", "radix", "tbm"),
        cells(csv, "even", "shuffled", "store"));
    assertEquals(Collections.nCopies(4, "10000"), cells(csv, "even", "shuffled", "dead_tids"));
    assertFalse(cells(csv, "even", "shuffled", "cold_lookup_ns").contains(""), csv);
    assertEquals(
        List.of("builtin", "builtin_batched", "radix", "tbm", "floor"),
        cells(csv, "serial-range", "scan", "store"));
    assertEquals(Collections.nCopies(5, "15000"), cells(csv, "serial-range", "scan", "matched"));
    assertEquals(List.of("stock", "radix", "tbm"), cells(csv, "serial-range", "vacuum", "ran"));
    assertEquals(
        Collections.nCopies(3, "15000"), cells(csv, "serial-range", "vacuum", "dead_tids"));
    // The table is unlogged, so only its row of pg_class is.
    cells(csv, "serial-range", "vacuum", "wal_bytes")
        .forEach(bytes -> assertTrue(Integer.parseInt(bytes) < 2000, csv));
    assertTrue(
        Double.parseDouble(cells(csv, "serial-range", "vacuum", "jvm_start_ms").getLast()) > 0);
    // Without the block filter, the store answers for every entry of the index.
    assertEquals(
        List.of("", "50000", "50000"), cells(csv, "serial-range", "vacuum", "store_lookups"));

    String html = Files.readString(page);
    assertContains(
        html,
        "Density sweep: geometric means",
        "Over batched",
        "Over smallest",
        "Java answered",
        "Of those in Java");
    assertEquals(
        List.of("1%", "50%", "99.9%", "1%", "50%", "99.9%"),
        found("text-anchor=\"middle\">([^<]*)<", html));
    // Memory and lookups of all but tbm, which can't hold such blocks.
    assertEquals(Collections.nCopies(6, 3), pointsOfLines(html));
  }

  /** Three untimed passes and a timed one are just too few lookups for the vector kernel. */
  @Test
  void allRoundsOfAPatternHaveOneKernel() {
    String csv =
        launcher("bench islands --scale=0.19 --runs=2 --parts=ordered --stores=radix --format=csv")
            .succeed();
    String kernel = cells(csv, "islands", "ordered", "kernel").getLast();
    assertTrue(List.of("scalar", "vector").contains(kernel), csv);
  }

  private static List<Integer> pointsOfLines(String svg) {
    return found("<polyline points=\"([^\"]*) \"", svg).stream()
        .map(points -> points.split(" ", -1).length)
        .toList();
  }

  @Test
  void severalSizesMakeAChart() throws IOException {
    Path chart = folder.resolve("sizes.svg");
    String csv =
        csv(
            "large-uuid-30 --scale=0.0001,0.0002 --contestants=builtin --free-memory=999999999",
            "--report=" + chart);
    assertEquals(List.of("3072", "3072", "6069", "6069"), Jar.column(csv, "dead_tids"));
    assertEquals(List.of(2), pointsOfLines(Files.readString(chart)));
    assertEquals(
        "svg",
        assertDoesNotThrow(
                () ->
                    DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(chart.toFile()))
            .getDocumentElement()
            .getTagName());
  }

  @Test
  void productionTablesComeWithTheDiskPgbenchAndAStandby() {
    String csv =
        csv("documents --scale=0.001 --contestants=stock_wal_2ms,builtin --pgbench=500 --standby");
    assertEquals(List.of("stock", "stock_wal_2ms", "builtin"), Jar.column(csv, "store"));
    assertEquals(List.of("stock", "stock", "builtin"), Jar.column(csv, "ran"));
    for (String column :
        List.of(
            "wal_bytes", "disk_ms", "pgbench_transactions", "pgbench_delay_ms", "standby_lag_ms")) {
      assertFalse(Jar.column(csv, column).contains(""), column);
    }
  }

  @Test
  void autoAndAutovacuumSayWhatRan() {
    String csv =
        csv("sweep-brin-1mb busy freeze --scale=0.0005 --contestants=builtin,auto --parts=vacuum");
    assertEquals(
        List.of("stock", "builtin", "stock"), cells(csv, "sweep-brin-1mb", "vacuum", "ran"));
    assertEquals(Collections.nCopies(9, "true"), Jar.column(csv, "counts"));

    csv =
        csv(
            "events-cold autovacuum-nodelay-small --autovacuum --scale=0.002 --contestants=builtin --set=autovacuum_work_mem=64kB");
    assertEquals(List.of("stock", "builtin", "stock", "builtin"), Jar.column(csv, "ran"));
    assertEquals(List.of("1100", "1100"), cells(csv, "events-cold", "vacuum", "dead_tids"));
    // The read after the churn has pruned the deleted rows, which leaves only their line pointers.
    assertEquals("0", cells(csv, "events-cold", "vacuum", "tuples_removed").getFirst());
    assertTrue(
        Integer.parseInt(
                cells(csv, "autovacuum-nodelay-small", "vacuum", "index_passes").getFirst())
            > 1,
        csv);
    assertFalse(Jar.column(csv, "cpu_ms").contains(""), csv);
  }

  private static String usualPgConfig() {
    return Command.of(
            "bash",
            "-c",
            "source \"$0\"; use_any_postgres; printf %s \"$pg_config\"",
            Installation.source("scripts/lib/postgres.sh"))
        .succeed();
  }

  /** The usual PostgreSQL, as a pg_config that says so, but for one of its directories. */
  private Path patched(String option, Path directory) throws IOException {
    Path script = Files.createDirectories(folder.resolve("patched/bin")).resolve("pg_config");
    Files.writeString(
        script,
        "#!/bin/sh\n[ \"$1\" != %s ] || exec echo '%s'\nexec '%s' \"$@\"\n"
            .formatted(option, directory, usualPgConfig()));
    assertTrue(script.toFile().setExecutable(true));
    return script;
  }

  @Test
  void buildsTakeTurnsAndEndSideBySide() throws IOException {
    // A second path to the same PostgreSQL gets an installation of its own, as another build would.
    Path second =
        Files.createDirectories(Installation.source("regress/target/patched/bin"))
            .resolve("pg_config");
    Files.deleteIfExists(second);
    Files.createSymbolicLink(second, Path.of(usualPgConfig()));
    String out =
        launcher(
                "bench even serial-all --scale=0.001 --runs=1 --stores=builtin --contestants=stock --parts=ordered,vacuum",
                "--pg-config=" + usualPgConfig(),
                "--pg-config=" + second)
            .succeed();
    String table = out.substring(out.indexOf("Builds side by side"));
    assertContains(table, "even, in order", "serial-all, vacuum", "patched: PostgreSQL");
    assertEquals(3, table.lines().filter(line -> line.matches(".* m?s .* m?s .*×")).count(), table);
    assertContains(
        launcher("bench even", "--pg-config=" + folder.resolve("absent")).run().err(),
        "is not the pg_config");
  }

  @Test
  void stockAloneNeedsNoJtidAndOtherCatalogsGetTheirOwnCluster() throws IOException {
    // jtid can't be compiled against these headers, whose catalog version is another.
    Path headers = Files.createDirectories(folder.resolve("include/catalog")).getParent();
    Files.writeString(headers.resolve("postgres.h"), "#error");
    Files.writeString(headers.resolve("catalog/catversion.h"), "#define CATALOG_VERSION_NO 1\n");
    Path clusters = folder.resolve("clusters");
    Path setup =
        Files.writeString(
            folder.resolve("mine.sql"),
            Files.readString(Installation.source("cli/tables/purge.sql"))
                + "SELECT system_identifier || current_setting('shared_preload_libraries') FROM pg_control_system() \\g (tuples_only format=unaligned) |cat >>'"
                + clusters
                + "'\n");
    String csv =
        csv(
            "purge --scale=0.0005 --contestants=stock",
            "--setup=" + setup,
            "--pg-config=" + usualPgConfig(),
            "--pg-config=" + patched("--includedir-server", headers));
    // A copy of a table's file gives the same table. Nothing has read it, so nothing has pruned it.
    assertEquals(Collections.nCopies(6, "610"), Jar.column(csv, "dead_tids"));
    assertEquals(Collections.nCopies(6, "610"), Jar.column(csv, "tuples_removed"));
    assertFalse(Jar.column(csv, "pages_dirtied").contains("0"), csv);
    assertEquals(
        2,
        Files.readAllLines(clusters).stream()
            .filter(line -> line.matches("\\d+"))
            .distinct()
            .count());
  }

  @Test
  void checkpointFallsInTheIndexPhaseAndTheNextCopyIsAsTheFirst() {
    // The cost delay makes each phase outlast many samples.
    String csv =
        launcher(
                "bench purge --scale=0.0005 --runs=2 --contestants=stock --checkpoint --set=vacuum_cost_delay=50 --set=vacuum_cost_limit=100 --set=min_parallel_index_scan_size=1GB --format=csv")
            .succeed();
    assertEquals(List.of("1"), Jar.column(csv, "checkpoints"));
    // These are medians of two runs, of which the checkpoint wrote the first to its files.
    assertEquals(List.of("610"), Jar.column(csv, "tuples_removed"));
    assertFalse(Jar.column(csv, "heap_scan_ms").contains(""), csv);
  }

  /** Figures stay comparable between releases only while the tables stay the same. */
  @Test
  void tableFilesRunInPlainPsqlAndLeaveTheirKnownDeadTids() {
    // A share of the blocks gives a range: a load leaves up to 64 empty ones, by shared_buffers.
    String known =
        """
        accounts=589 autovacuum=279 busy=532 documents=282 events=300 freeze=0 index-gin=279
        index-gist=279 index-hash=279 index-spgist=279 large-foreign-keys=832 large-uuid=2521
        many-indexes=768
        no-dead=0 orders=500 queue=1800 serial-all=10000 serial-random=7622 serial-range=7500
        uuid-all=25000 dedup=7400..12000 dedup-clustered=7400..12000 uuid-range=7400..11100
        uuid-ends=550..1200 uuid-scattered=532""";
    try (LocalServer server = LocalServer.started("autovacuum=off")) {
      for (String table : known.split("\\s", -1)) {
        String[] sides = table.split("=|\\.\\.", -1);
        Command.Result result =
            Command.of(
                    Installation.tool("psql"),
                    "--no-psqlrc",
                    "--set=ON_ERROR_STOP=1",
                    "--set=scale=0.0005",
                    "--file=" + Installation.source("cli/tables/" + sides[0] + ".sql"),
                    "--command=VACUUM (VERBOSE) t",
                    "--command=DROP TABLE t")
                .env(server.environment("postgres"))
                .run();
        assertEquals(0, result.status(), result.err());
        int dead =
            found("(\\d+) dead item identifiers", result.err()).stream()
                .mapToInt(Integer::parseInt)
                .sum();
        assertTrue(
            dead >= Integer.parseInt(sides[1]) && dead <= Integer.parseInt(sides[sides.length - 1]),
            table + ", but has " + dead);
      }
    }
  }

  @Test
  void numbersBeyondTheirLimitsAreRefusedWithTheLimit() {
    assertFailsInOneLine(Jar.command("bench", "--runs=2147483647"), "1 to 1000");
    assertFailsInOneLine(Jar.command("demo", "--runs=2147483647"), "1 to 1000");
    assertFailsInOneLine(Jar.command("demo", "--rows=2147483647"), "to 1000000000");
  }

  @Test
  void demoFitsATerminalAndEndsInASentence() {
    // Enough rows that stock vacuums in parallel, which takes more memory.
    String out = launcher("demo --rows=60000 --runs=2").succeed();
    assertTrue(out.lines().allMatch(line -> line.length() <= 100), out);
    assertContains(
        out.replace('\n', ' '),
        "builtin_batched",
        "Index passes: 1 with radix, 1 with stock.",
        "of the memory",
        "The copies came out the same",
        "as fast as stock",
        "run by run");
  }
}
