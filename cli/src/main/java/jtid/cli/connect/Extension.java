package jtid.cli.connect;

import jtid.cli.console.Failure;
import jtid.cli.console.Resources;

/** Checks that a server can run the comparisons. */
public final class Extension {
  public static final String COMMAND_VERSION =
      Resources.text(Extension.class, "version.txt").strip();

  private static final int OLDEST_SERVER = 17;

  private Extension() {}

  /** Fails, naming the fix, unless this role can compare stores in this database. */
  public static void require(Session session) {
    Row server =
        session.row(
            """
            SELECT current_setting('server_version_num')::int / 10000 AS major,
                   quote_ident(current_database()) AS database, quote_ident(current_user) AS role,
                   (SELECT extversion FROM pg_extension WHERE extname = 'jtid') AS created,
                   pg_is_in_recovery() AS standby,
                   current_setting('transaction_read_only')::bool AS read_only
            """);
    requireServer(server.integer("major"));
    if (server.bool("standby")) {
      throw new Failure(
          "this server is a standby, and scanning an index may write to it: connect to the primary");
    }
    if (!server.has("created")) {
      boolean installed =
          !session.rows("SELECT FROM pg_available_extensions WHERE name = 'jtid'").isEmpty();
      throw new Failure(
          (installed
                  ? "the extension isn't created: "
                  : "the extension isn't installed: run \"jtid install\" on the server, then ")
              + "as a superuser, run CREATE EXTENSION jtid in database "
              + server.text("database"));
    }
    requirePrivileges(session, server.text("role"));
    requireVersions(session.text("SELECT jtid.version()"), server.text("created"));
    if (server.bool("read_only")) {
      throw new Failure(
          "transactions are read-only here, and scanning an index may write to it: set PGOPTIONS='-c default_transaction_read_only=off'");
    }
  }

  static void requireServer(long major) {
    if (major < OLDEST_SERVER) {
      throw new Failure(
          "the server runs PostgreSQL " + major + ", which has no TidStore: jtid needs 17 or 18");
    }
  }

  static void requireVersions(String library, String script) {
    if (!library.equals(COMMAND_VERSION)) {
      throw new Failure(
          "the server has jtid %s and this command is %s: use the command of the server's release, or run \"jtid install\" there"
              .formatted(library, COMMAND_VERSION));
    }
    if (!script.equals(library)) {
      throw new Failure(
          "this database has the functions of jtid %s and the server's library is %s: run ALTER EXTENSION jtid UPDATE"
              .formatted(script, library));
    }
  }

  private static void requirePrivileges(Session session, String role) {
    String allowed =
        """
        SELECT bool_and(has_schema_privilege(n.oid, 'USAGE')
                        AND has_function_privilege(p.oid, 'EXECUTE')) IS TRUE AS allowed
        FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
        WHERE nspname = 'jtid' AND proname IN ('compare', 'plan_vacuum', 'jvm', 'stores', 'version')
        """;
    if (!session.row(allowed).bool("allowed")) {
      throw new Failure(
          "role "
              + role
              + " may not call jtid's functions: as a superuser, run GRANT USAGE ON SCHEMA jtid TO "
              + role
              + "; GRANT EXECUTE ON FUNCTION jtid.compare, jtid.plan_vacuum, jtid.jvm, jtid.stores, jtid.version TO "
              + role);
    }
  }
}
