package jtid.cli.bench.tables;

import java.util.List;
import java.util.Map;
import jtid.cli.bench.server.Throwaway;
import jtid.cli.connect.Session;
import jtid.cli.console.Failure;
import jtid.cli.console.Progress;
import org.jspecify.annotations.Nullable;

/** Builds each workload's tables in one database, which is afterwards only copied. */
public final class TableBuilder {
  static final String ORIGINAL = "jtid_original";
  private static final String SHARED_LOAD = "jtid_loaded";
  private static final List<String> EXTENSIONS =
      List.of("jtid", "pg_prewarm", "pageinspect", "pg_visibility", "amcheck");

  private final Throwaway server;
  private final Map<String, String> settings;
  private List<String> sharedLoad = List.of();
  private @Nullable BuiltTables last;

  /** The settings are the user's, which a setup file may depend on. */
  public TableBuilder(Throwaway server, Map<String, String> settings) {
    this.server = server;
    this.settings = settings;
  }

  /** Builds a workload in place of the last one, and keeps the load if a later one has the same. */
  public BuiltTables build(TableWorkload workload, List<TableWorkload> later) {
    TableRecipe recipe = workload.recipe();
    if (last != null && last.workload().recipe().equals(recipe)) {
      return new BuiltTables(server, workload, last.tables());
    }
    last = null;
    Progress.status(workload.name() + ": building the table");
    server.drop(BuiltTables.COPY);
    restartFor(workload);
    load(
        recipe,
        later.stream()
            .map(TableWorkload::recipe)
            .filter(next -> !next.equals(recipe))
            .limit(1)
            .anyMatch(next -> next.load().equals(recipe.load())));
    Progress.status(workload.name() + ": leaving dead rows");
    run(recipe.churn());
    BuiltTables built = new BuiltTables(server, workload, describe());
    Throwaway.requireDisk((recipe.logged() ? 3 : 1) * built.bytes(), "a copy");
    last = built;
    return built;
  }

  /** The load's WAL segments are kept, and become the ones that the vacuums recycle. */
  private void restartFor(TableWorkload workload) {
    Map<String, String> all =
        BuiltTables.settingsFor(workload, workload.recipe().estimatedBytes(), false);
    all.put("fsync", "off");
    all.putAll(settings);
    server.restartWith(all);
  }

  private void load(TableRecipe recipe, boolean keep) {
    if (!sharedLoad.isEmpty() && sharedLoad.equals(recipe.load())) {
      server.copy(SHARED_LOAD, ORIGINAL);
    } else {
      server.copy("template0", ORIGINAL);
      run(recipe.load());
      recipe.setup().ifPresent(file -> file.run(ORIGINAL));
      if (keep) {
        sharedLoad = List.of();
        server.copy(ORIGINAL, SHARED_LOAD);
        sharedLoad = recipe.load();
      }
    }
    if (!keep) {
      server.drop(SHARED_LOAD);
      sharedLoad = List.of();
    }
  }

  private void run(List<String> statements) {
    try (Session session = server.connect(ORIGINAL)) {
      session.set(
          "maintenance_work_mem", Math.clamp((Throwaway.memoryBytes() / 8) >> 20, 64, 2047) + "MB");
      session.set("synchronize_seqscans", "off");
      // Reading a table must visit its pages, to prune them.
      session.set("enable_indexonlyscan", "off");
      session.set("jit", "off");
      session.execute("SELECT setseed(0)");
      statements.forEach(session::execute);
    }
  }

  private List<Table> describe() {
    try (Session session = server.connect(ORIGINAL)) {
      List<Table> tables = Table.allIn(session);
      if (tables.isEmpty()) {
        throw new Failure(
            "it left no table in its database: create tables that aren't temporary, commit, and don't \\connect elsewhere");
      }
      EXTENSIONS.forEach(
          extension -> session.execute("CREATE EXTENSION IF NOT EXISTS " + extension));
      return tables;
    }
  }
}
