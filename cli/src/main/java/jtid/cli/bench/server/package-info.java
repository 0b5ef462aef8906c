/** The throwaway server, and the programs and connections that run beside it. */
@NullMarked
package jtid.cli.bench.server;

import org.jspecify.annotations.NullMarked;
