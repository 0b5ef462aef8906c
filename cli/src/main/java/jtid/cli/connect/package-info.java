/** Connections to a server, through libpq. */
@NullMarked
package jtid.cli.connect;

import org.jspecify.annotations.NullMarked;
