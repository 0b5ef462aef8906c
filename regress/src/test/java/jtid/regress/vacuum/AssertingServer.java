package jtid.regress.vacuum;

import jtid.regress.fixture.ServerFixture;
import jtid.regress.harness.LocalServer;

/** The server that this package's tests share. Its library has assertions and fault points. */
final class AssertingServer {
  private static LocalServer server;

  private AssertingServer() {}

  static synchronized LocalServer get() {
    if (server == null) {
      server = LocalServer.started(ServerFixture.faultsLibrary());
    }
    return server;
  }
}
