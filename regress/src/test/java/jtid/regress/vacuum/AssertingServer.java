package jtid.regress.vacuum;

import jtid.regress.fixture.ServerFixture;
import jtid.regress.harness.LocalServer;
import jtid.regress.harness.Server;

/** The server that this package's tests share. Its library has assertions and fault points. */
final class AssertingServer {
  private static Server server;

  private AssertingServer() {}

  static synchronized Server get() {
    if (server == null) {
      server = LocalServer.started(ServerFixture.faultsLibrary());
    }
    return server;
  }
}
